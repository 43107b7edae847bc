"""A subscription that follows its publishers' type and reliability, and can say why nothing comes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from rclpy.qos import QoSCompatibility, QoSPolicyKind, QoSProfile, ReliabilityPolicy, qos_check_compatible
from rclpy.utilities import get_rmw_implementation_identifier

from .messages import message_type
from .parameters import Parameters

DEPTH = 10
_REMEDIES = {
    "rmw_fastrtps": "give the camera's process the Fast DDS profile large_images.xml",
    "rmw_cyclonedds": "for Cyclone DDS, raise net.core.rmem_max, and SocketReceiveBufferSize in its XML",
    "rmw_zenoh": "for Zenoh, enable transport/shared_memory for the camera and this node",
}


class Subscription:
    """A reliable subscription hears nothing of a best-effort publisher, and a best-effort one loses large
    messages that a reliable publisher would have sent again. Humble has no policy that picks for us.

    `kinds` are the types that it can take, and the first stands until a publisher shows another.
    """

    def __init__(
        self,
        node: Any,
        kinds: Sequence[str],
        name: str,
        callback: Callable[[Any], None],
        parameters: Parameters,
        while_alone: ReliabilityPolicy,
    ) -> None:
        # rclpy remaps each name that it is given, so it must never be given `topic`.
        self._name, self.topic = name, node.resolve_topic_name(name)
        self._node, self._kinds, self._callback, self._while_alone = node, kinds, callback, while_alone
        self._options = parameters.qos_options(self.topic, "subscription")
        self.kind = kinds[0]
        self._subscribe(*self._wanted())

    def waiting(self) -> list[Any]:
        """Takes the messages that are queued now, oldest first. An executor would take only one."""
        subscription, messages = self._subscription, []
        with subscription.handle:
            for _ in range(max(DEPTH, subscription.qos_profile.depth)):
                if (taken := subscription.handle.take_message(subscription.msg_type, False)) is None:
                    break
                messages.append(taken[0])
        return messages

    def follow_publishers(self) -> None:
        kind, reliability = self._wanted()
        fixed = QoSPolicyKind.RELIABILITY in self._options.policy_kinds
        if kind != self.kind or not (fixed or reliability == self._subscription.qos_profile.reliability):
            for message in self.waiting():
                self._callback(message)
            self.close()
            self._subscribe(kind, reliability)

    @property
    def connected(self) -> bool:
        return any(not self._mismatch(publisher) for publisher in self._publishers())

    def mismatch(self) -> str | None:
        """Why a publisher on this topic cannot reach us, if there is such a one."""
        return next(filter(None, map(self._mismatch, self._publishers())), None)

    def likely_cause(self) -> str:
        """Of silence that no mismatch explains."""
        if self._publishers():
            return "its publisher is silent, or its messages are lost in transit"
        if self._node.count_publishers(f"{self.topic}/compressed"):
            return f"only {self.topic}/compressed is published; set transport to compressed"
        return "nothing publishes it; check the remapping, the namespace and ROS_DOMAIN_ID"

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _mismatch(self, publisher: Any) -> str | None:
        kind = publisher.topic_type
        if kind in self._kinds and not _is_installed(kind):
            return f"{self.topic} is published as {kind}, which is not installed here; source its workspace"
        if kind != self.kind:
            return f"{self.topic} is published as {kind}, not {self.kind}"
        verdict, reason = qos_check_compatible(publisher.qos_profile, self._subscription.qos_profile)
        if verdict == QoSCompatibility.ERROR:
            reason = reason.removeprefix("ERROR: ").rstrip(";")
            return f"the QoS on {self.topic} is incompatible ({reason}); check qos_overrides"
        return None

    def _publishers(self) -> list[Any]:
        return self._node.get_publishers_info_by_topic(self._name)

    def _wanted(self) -> tuple[str, ReliabilityPolicy]:
        publishers = self._publishers()
        published = {publisher.topic_type for publisher in publishers}
        usable = (kind for kind in (self.kind, *self._kinds) if kind in published and _is_installed(kind))
        kind = next(usable, self.kind)
        offered = {one.qos_profile.reliability for one in publishers if one.topic_type == kind}
        if not offered:
            return kind, self._while_alone
        all_reliable = offered == {ReliabilityPolicy.RELIABLE}
        return kind, ReliabilityPolicy.RELIABLE if all_reliable else ReliabilityPolicy.BEST_EFFORT

    def _subscribe(self, kind: str, reliability: ReliabilityPolicy) -> None:
        profile = QoSProfile(depth=DEPTH, reliability=reliability)
        self.kind = kind
        self._subscription = self._node.create_subscription(
            message_type(kind), self._name, self._callback, profile, qos_overriding_options=self._options
        )


def remedy_for_losses() -> str:
    """Of large messages, on the middleware in use."""
    family = "_".join(get_rmw_implementation_identifier().split("_")[:2])
    return _REMEDIES.get(family, "enlarge the middleware's buffers, or set transport to compressed")


def _is_installed(kind: str) -> bool:
    with suppress(ImportError, AttributeError):
        return bool(message_type(kind))
    return False
