"""The seal's state machine on the window's own state, which must call the engine in the right order."""

import pytest
import shiboken6

from tests.seal_machine import Steps, check_seal
from workbench.gui.state.app_state import AppState


class SteppedState(AppState):
    def __init__(self, look):
        super().__init__()
        self.queue = Steps()
        self.jobs.start, self.jobs.cancel = self.start_job, self.queue.cancel
        for signal in (self.corpus_changed, self.split_changed, self.run_changed):
            signal.connect(lambda: look())

    def start_job(self, key, title, work, done, failed=None, **_):
        self.queue.start(key, work, lambda result: (done(result), self.jobs.changed.emit()))

    def close(self):
        # It has no window to own it, and Qt crashes if a worker drops the last reference to its timers.
        self.jobs.shut_down()
        shiboken6.delete(self)


@pytest.mark.slow
def test_no_sequence_of_steps_breaks_the_seal_uncounted(qapp, tmp_path, monkeypatch):
    check_seal(SteppedState, 20, tmp_path, monkeypatch)
