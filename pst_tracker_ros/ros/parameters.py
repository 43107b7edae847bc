"""`Config` as ROS parameters, and the check of the standard QoS overrides."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy import qos
from rclpy.parameter import Parameter
from rclpy.qos_overriding_options import QoSOverridingOptions

from ..config import SETTINGS, Config
from ..errors import ConfigError
from ..parameter_names import own_parameters
from ..settings import Setting

_ROS_OWN = ("use_sim_time", "start_type_description_service")
_QOS = "qos_overrides."
_POLICIES = {kind.name.lower(): kind for kind in qos.QoSPolicyKind if kind.name != "INVALID"}
_NAMED_VALUES = {
    "history": qos.HistoryPolicy,
    "reliability": qos.ReliabilityPolicy,
    "durability": qos.DurabilityPolicy,
    "liveliness": qos.LivelinessPolicy,
}


class Parameters:
    """Declares every setting. A wrong value waits for `config`, and so fails configure."""

    def __init__(self, node: Any, on_change: Callable[[Config], None]) -> None:
        self._on_change = on_change
        # rclpy ignores a misspelt name. Its public way to see one, declaring them all, raises on `[]`.
        given = {name: item.value for name, item in node._parameter_overrides.items()}
        self._qos = {name: value for name, value in given.items() if name.startswith(_QOS)}
        not_ours = {*self._qos, *_ROS_OWN, *filter(node.has_parameter, given)}  # a newer ROS may have more
        others = {name: value for name, value in given.items() if name not in not_ours}
        self._values = own_parameters(others, node.get_logger().warning)
        self._used_qos: set[str] = set()
        for setting in SETTINGS.values():
            self._declare(node, setting)
        node.add_on_set_parameters_callback(self._set)

    def config(self) -> Config:
        """Raises a ConfigError that names a wrong or misspelt parameter."""
        for name, value in self._qos.items():
            _check_qos(name, value)
        return Config().updated(self._values)

    def qos_options(self, topic: str, entity: str) -> QoSOverridingOptions:
        """Only what the user gave, since rclpy would freeze the rest at its first value."""
        prefix = f"{_QOS}{topic}.{entity}."
        names = [name for name in self._qos if name.startswith(prefix)]
        self._used_qos.update(names)
        return QoSOverridingOptions([_POLICIES[name.removeprefix(prefix)] for name in names])

    def unused_qos(self) -> list[str]:
        """Overrides of topics that this node lacks. A file that many nodes share may rightly have them."""
        return sorted(self._qos.keys() - self._used_qos)

    def _declare(self, node: Any, setting: Setting) -> None:
        value = setting.default
        if setting.name in self._values:
            if self._values[setting.name] is None:  # how ROS reads an empty list
                self._values[setting.name] = []
            with suppress(ConfigError):  # configure reports it
                value = setting.checked(self._values[setting.name])
        shown = list(value) if isinstance(value, tuple) else value
        node.declare_parameter(setting.name, shown, _describe(setting), ignore_override=True)
        if shown == []:  # which rclpy has taken for bytes
            node.set_parameters([Parameter(setting.name, Parameter.Type.STRING_ARRAY, [])])

    def _set(self, parameters: list[Any]) -> SetParametersResult:
        changes = {item.name: item.value for item in parameters if item.name in SETTINGS}
        try:
            config = Config().updated(self._values | changes)
            self._on_change(config)
        except ConfigError as error:
            return SetParametersResult(successful=not changes, reason=str(error))
        self._values |= changes
        return SetParametersResult(successful=True)


def _describe(setting: Setting) -> ParameterDescriptor:
    # Config checks the types, and takes 1 for 1.0, which rclpy's own check would refuse.
    descriptor = ParameterDescriptor(
        description=setting.description,
        additional_constraints=setting.allowed,
        read_only=not setting.live,
        dynamic_typing=True,
    )
    if setting.low is not None and setting.high is not None:
        if isinstance(setting.default, int):
            descriptor.integer_range = [IntegerRange(from_value=int(setting.low), to_value=int(setting.high))]
        else:
            span = FloatingPointRange(from_value=float(setting.low), to_value=float(setting.high))
            descriptor.floating_point_range = [span]
    return descriptor


def _check_qos(name: str, value: Any) -> None:
    entity, policy = name.split(".")[-2:]
    if not entity.startswith(("publisher", "subscription")) or policy not in _POLICIES:
        raise ConfigError(
            f"parameter '{name}' must be qos_overrides.TOPIC.publisher.POLICY or "
            f"qos_overrides.TOPIC.subscription.POLICY, where POLICY is one of {', '.join(_POLICIES)}"
        )
    if policy in _NAMED_VALUES:
        choices = tuple(key for key in _NAMED_VALUES[policy].short_keys() if key != "unknown")
        Setting(name, "", "", choices=choices).checked(value)
    else:
        Setting(name, False if policy.startswith("avoid") else 0, "", 0, 2**63).checked(value)
