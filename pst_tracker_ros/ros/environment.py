"""Environment variables that DDS reads when a process starts. Imports no ROS."""

import os
from pathlib import Path

PROFILE = Path(__file__).with_name("large_images.xml")
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")  # Fast DDS 2, 3
_PROFILE_FILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")
_WAYS_OUT = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY", "CYCLONEDDS_URI")


def large_image_environment() -> dict[str, str]:
    """The variables that apply the profile for large images; none if the user has a profile."""
    if any(map(os.environ.get, _PROFILE_VARIABLES)) or any(Path(name).exists() for name in _PROFILE_FILES):
        return {}
    return dict.fromkeys(_PROFILE_VARIABLES, str(PROFILE))


def keep_private() -> None:
    """Confine this process and its children to loopback and a domain of their own, away from a vehicle's."""
    for name in (*_WAYS_OUT, *_PROFILE_VARIABLES):
        os.environ.pop(name, None)
    os.environ["SKIP_DEFAULT_XML_FILE"] = "1"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    # Domains up to 101 stay clear of Linux's ephemeral ports.
    domains = [domain for domain in map(str, range(50, 102)) if domain != os.environ.get("ROS_DOMAIN_ID")]
    os.environ["ROS_DOMAIN_ID"] = domains[os.getpid() % len(domains)]
