import threading

import pytest
from PySide6.QtCore import QTimer

from workbench.engine.base.errors import WorkbenchError
from workbench.gui.state.drawing import drawing
from workbench.gui.state.jobs import Jobs


@pytest.fixture
def jobs(qtbot):
    made = Jobs()
    yield made
    made.shut_down()


def endless(log):
    try:
        while True:
            log.append("step")
            yield
    finally:
        log.append(threading.current_thread())


def test_steps_are_taken_on_the_gui_thread_with_other_events_in_between(jobs, qtbot):
    threads, ticks, landed = set(), [], []

    def steps():
        QTimer.singleShot(0, lambda: ticks.append(True))
        while not ticks:
            threads.add(threading.current_thread())
            yield
        return "drawn"

    jobs.start("a", "", drawing(lambda _, draw: (draw(steps()), threading.current_thread())), landed.append)
    qtbot.waitUntil(lambda: bool(landed))
    assert threads == {threading.main_thread()}
    assert landed[0][0] == "drawn" and landed[0][1] is not threading.main_thread()


def test_a_refusal_in_a_step_fails_the_job(jobs, qtbot):
    def steps():
        yield
        raise WorkbenchError("It does not fit.")

    failures = []
    jobs.start("a", "", drawing(lambda _, draw: draw(steps())), pytest.fail, failures.append)
    qtbot.waitUntil(lambda: bool(failures))
    assert str(failures[0]) == "It does not fit."


def test_closing_stops_a_job_that_is_drawing_and_cleans_up_on_the_gui_thread(jobs, qtbot):
    log = []
    jobs.start("a", "", drawing(lambda _, draw: draw(endless(log))), pytest.fail)
    qtbot.waitUntil(lambda: bool(log))
    jobs.shut_down()
    assert not [each for each in threading.enumerate() if each.name == "workbench-job"]
    qtbot.waitUntil(lambda: log[-1] is threading.main_thread())
