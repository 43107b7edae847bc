"""Environment variables that the middleware reads when a process starts. Imports no ROS."""

import os
import socket
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..errors import TrackerError

PROFILE = Path(__file__).with_name("large_images.xml")
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")  # Fast DDS 2, 3
_OWN_TRANSPORTS = (*_PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS", "ROS2_EASY_MODE")
_PROFILE_FILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")
_WAYS_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "CYCLONEDDS_URI",
    "FASTDDS_ENVIRONMENT_FILE",
    "ZENOH_SESSION_CONFIG_URI",
)
_DOMAINS = range(50, 102)  # those up to 101 stay clear of Linux's ephemeral ports
_RESERVATIONS = 32768  # the port that stands for domain 0


def large_image_environment() -> dict[str, str]:
    """The variables that apply the profile for large images; none if the user has chosen the transports."""
    if any(map(os.environ.get, _OWN_TRANSPORTS)) or any(Path(name).exists() for name in _PROFILE_FILES):
        return {}
    return dict.fromkeys(_PROFILE_VARIABLES, str(PROFILE))


@cache
def keep_private() -> int:
    """Confine this process and its children to loopback and a domain of their own, which it returns."""
    for name in (*_WAYS_OUT, *_OWN_TRANSPORTS):
        os.environ.pop(name, None)
    os.environ["SKIP_DEFAULT_XML_FILE"] = "1"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    domain = _reserved_domain()
    os.environ.update(ROS_DOMAIN_ID=str(domain), **_private_zenoh(_RESERVATIONS + domain))
    return domain


def _reserved_domain() -> int:
    """Held for this process's life by a port, as ROS's domain_coordinator does, so no two runs share one."""
    first = os.getpid() % len(_DOMAINS)
    for domain in (*_DOMAINS[first:], *_DOMAINS[:first]):
        if str(domain) != os.environ.get("ROS_DOMAIN_ID"):
            with suppress(OSError), socket.socket() as reservation:
                reservation.bind(("127.0.0.1", _RESERVATIONS + domain))
                reservation.detach()
                return domain
    raise TrackerError(
        f"every ROS domain from {_DOMAINS[0]} to {_DOMAINS[-1]} is taken by another private run"
    )


def _private_zenoh(port: int) -> dict[str, str]:
    """rmw_zenoh ignores the discovery range, and joins the machine's router, which may lead anywhere."""
    settings = {
        "mode": '"peer"',
        "connect/endpoints": "[]",
        "listen/endpoints": '["tcp/127.0.0.1:0"]',
        "scouting/multicast/enabled": "true",
        "scouting/multicast/interface": '"127.0.0.1"',
        "scouting/multicast/address": f'"224.0.0.224:{port}"',
    }
    override = ";".join(f"{key}={value}" for key, value in settings.items())
    return {"ZENOH_CONFIG_OVERRIDE": override, "ZENOH_ROUTER_CHECK_ATTEMPTS": "-1"}
