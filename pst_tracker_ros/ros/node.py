"""`pst_tracker`, a managed node. It loads its model on configure and subscribes on activate."""

import gc
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from diagnostic_msgs.srv import AddDiagnostics
from lifecycle_msgs.srv import ChangeState
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from std_srvs.srv import Trigger

from ..config import Config
from ..errors import TrackerError
from ..threads import limit_threads
from ..tracking.tracker import Tracker
from .diagnostics import ERROR, WARN, pipeline_status
from .health import Health
from .outputs import Outputs
from .parameters import Parameters
from .pipeline import Pipeline

SUCCESS, FAILURE = TransitionCallbackReturn.SUCCESS, TransitionCallbackReturn.FAILURE
_GRAPH_PERIOD = 0.2  # seconds between looks at the publishers


class TrackerNode(LifecycleNode):
    """Not thread-safe: its callbacks share the default, mutually exclusive group."""

    def __init__(self, **options: Any) -> None:
        super().__init__("pst_tracker", **options)
        self._settings = Parameters(self, self._reconfigure)
        self._tracker: Tracker | None = None
        self._pipeline: Pipeline | None = None
        self._configured = ExitStack()
        self._failure = ""

        steady = Clock(clock_type=ClockType.STEADY_TIME)  # simulated time may stand still
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.create_timer(1.0, self._report, clock=steady)
        self.create_timer(_GRAPH_PERIOD, self._follow_publishers, clock=steady)
        self.create_service(Trigger, "~/reset", self._reset)
        # A Python package cannot define a service. This standard one takes a string and says how it went.
        self.create_service(AddDiagnostics, "~/remove_track", self._remove_track)
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(_refusing_impossible_transitions, service.callback)

    def started(self) -> "TrackerNode":
        """Configured and active, unless `autostart` leaves that to a lifecycle manager."""
        autostart = self.get_parameter("autostart").value
        if autostart and (self.trigger_configure() != SUCCESS or self.trigger_activate() != SUCCESS):
            self.destroy_node()
            raise TrackerError(self._failure)
        return self

    def on_configure(self, _state: Any) -> TransitionCallbackReturn:
        try:
            config = self._settings.config()
            # `threads` sizes the Tracker's own pool. It would resize the others for each of its calls.
            self._configured.enter_context(limit_threads(1))
            self._tracker = Tracker(config, on_problem=lambda problem: self._health.problem(problem))
            self._outputs = Outputs(self, self._settings)
            self._configured.callback(self._outputs.close)
        except Exception as error:  # rclpy would swallow it
            self.on_cleanup(None)
            return self._fail("configure", error)
        self._failure = ""
        return SUCCESS

    def on_activate(self, _state: Any) -> TransitionCallbackReturn:
        assert self._tracker is not None
        self._health = Health(self.get_logger().warning)
        try:
            self._pipeline = Pipeline(self, self._tracker, self._outputs, self._health, self._settings)
        except Exception as error:
            return self._fail("activate", error)
        for name in self._settings.unused_qos():
            self.get_logger().warning(f"parameter '{name}' names no topic of this node")
        images, detections = self._pipeline.images.topic, self._pipeline.detections.topic
        self.get_logger().info(
            f"Tracking {images} with {self._tracker.config.method}; boxes from {detections}"
        )
        return SUCCESS

    def on_deactivate(self, _state: Any) -> TransitionCallbackReturn:
        if self._pipeline is not None:
            self._pipeline.close()
            self._pipeline = None
        return SUCCESS

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        self._tracker = None
        self._configured.close()
        gc.collect()  # callbacks tie the backbone into cycles, which an idle node would not free for long
        return SUCCESS

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        return self.on_cleanup(state)

    def destroy_node(self) -> None:
        self.on_cleanup(None)
        super().destroy_node()

    def _fail(self, transition: str, error: Exception) -> TransitionCallbackReturn:
        self._failure = f"cannot {transition}: {error if isinstance(error, TrackerError) else repr(error)}"
        self.get_logger().error(self._failure)
        return FAILURE

    def _reconfigure(self, config: Config) -> None:
        if self._tracker is not None:
            self._tracker.reconfigure(config)

    def _follow_publishers(self) -> None:
        if self._pipeline is not None:
            self._pipeline.follow_publishers()

    def _report(self) -> None:
        if self._pipeline is not None:
            status = pipeline_status(self._pipeline)
        else:
            idle = "inactive" if self._tracker else "not configured"
            status = DiagnosticStatus(level=ERROR if self._failure else WARN, message=self._failure or idle)
        status.name = f"{self.get_fully_qualified_name().lstrip('/')}: tracking"
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)

    def _reset(self, _request: Any, response: Any) -> Any:
        if self._tracker is None:
            response.message = "the node is not configured"
        else:
            self._tracker.reset()
            response.success = True
        return response

    def _remove_track(self, request: Any, response: Any) -> Any:
        identity = request.load_namespace.strip()[:20]
        response.success = bool(
            self._tracker and identity.isdecimal() and self._tracker.remove(int(identity))
        )
        response.message = "" if response.success else f"there is no track {identity!r}"
        return response


def _refusing_impossible_transitions(
    change_state: Callable[[Any, Any], Any], request: Any, response: Any
) -> Any:
    """rclpy raises out of the executor when asked, say, to activate an active node."""
    try:
        return change_state(request, response)
    except RuntimeError:
        response.success = False
        return response
