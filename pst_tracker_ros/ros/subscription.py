"""A subscription that follows its publishers' reliability, and can say why nothing comes."""

from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSCompatibility, QoSPolicyKind, QoSProfile, ReliabilityPolicy, qos_check_compatible

from .parameters import Parameters

DEPTH = 10


class Subscription:
    """A reliable subscription hears nothing of a best-effort publisher, and a best-effort one loses large
    messages that a reliable publisher would have sent again. Humble has no policy that picks for us.
    """

    def __init__(
        self,
        node: Any,
        kind: Any,
        topic: str,
        callback: Callable[[Any], None],
        parameters: Parameters,
        while_alone: ReliabilityPolicy,
    ) -> None:
        self.topic = node.resolve_topic_name(topic)
        self._node, self._kind, self._callback, self._while_alone = node, kind, callback, while_alone
        self._options = parameters.qos_options(self.topic, "subscription")
        self._subscription = self._subscribe(self._wanted())

    def waiting(self) -> list[Any]:
        """Takes the messages that are queued now, oldest first. An executor would take only one."""
        subscription, messages = self._subscription, []
        with subscription.handle:
            for _ in range(max(DEPTH, subscription.qos_profile.depth)):
                if (taken := subscription.handle.take_message(self._kind, False)) is None:
                    break
                messages.append(taken[0])
        return messages

    def follow_publishers(self) -> None:
        if QoSPolicyKind.RELIABILITY in self._options.policy_kinds:
            return
        if (wanted := self._wanted()) != self._subscription.qos_profile.reliability:
            left = self.waiting()
            self.close()
            self._subscription = self._subscribe(wanted)
            for message in left:
                self._callback(message)

    def mismatch(self) -> str | None:
        """Why a publisher on this topic cannot reach us, if there is such a one."""
        package, name = self._kind.__module__.split(".")[0], self._kind.__name__
        for publisher in self._publishers():
            if publisher.topic_type != f"{package}/msg/{name}":
                return f"{self.topic} is published as {publisher.topic_type}, not {package}/msg/{name}"
            verdict, reason = qos_check_compatible(publisher.qos_profile, self._subscription.qos_profile)
            if verdict == QoSCompatibility.ERROR:
                reason = reason.removeprefix("ERROR: ").rstrip(";")
                return f"the QoS on {self.topic} is incompatible ({reason}); check qos_overrides"
        return None

    def likely_cause(self) -> str:
        """Of silence that no mismatch explains."""
        if self._publishers():
            return "its publisher is silent, or its messages are lost in transit"
        if self._node.count_publishers(f"{self.topic}/compressed"):
            return f"only {self.topic}/compressed is published; set transport to compressed"
        return "nothing publishes it; check the remapping, the namespace and ROS_DOMAIN_ID"

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _publishers(self) -> list[Any]:
        return self._node.get_publishers_info_by_topic(self.topic)

    def _wanted(self) -> ReliabilityPolicy:
        offered = {publisher.qos_profile.reliability for publisher in self._publishers()}
        if not offered:
            return self._while_alone
        return (
            ReliabilityPolicy.RELIABLE
            if offered == {ReliabilityPolicy.RELIABLE}
            else ReliabilityPolicy.BEST_EFFORT
        )

    def _subscribe(self, reliability: ReliabilityPolicy) -> Any:
        profile = QoSProfile(depth=DEPTH, reliability=reliability)
        return self._node.create_subscription(
            self._kind, self.topic, self._callback, profile, qos_overriding_options=self._options
        )
