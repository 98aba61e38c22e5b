"""Whatever a user's template does, the window can stop it and go on."""

import signal
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QCheckBox

from tests.endless_templates import is_stuck, wait_until_stuck, write_endless

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("own_templates")]


@pytest.mark.parametrize(
    ("how", "way_out"), [("pattern", "cancel"), ("loop", "toggle"), ("sleep", "close"), ("import", "cancel")]
)
def test_the_window_stops_it(window, user, qtbot, tmp_path, how, way_out):
    user.open("sample:spam")
    user.drop(write_endless(tmp_path, how))
    user.click(user.dialog().accept_button)
    qtbot.waitUntil(lambda: is_stuck(tmp_path), timeout=60_000)
    runs = len(window.state.project.records)
    if way_out == "close":
        window.services.close_guard.may_close = lambda: True
        window.close()
        assert not is_stuck(tmp_path)
        return
    if way_out == "cancel":
        user.trigger("cancel")
        assert not window.state.jobs.busy
        qtbot.waitUntil(lambda: not is_stuck(tmp_path), timeout=60_000)
    if how != "import" and user.find("template:endless", QCheckBox).isChecked():
        user.toggle("endless")
    user.toggle("bigrams")
    user.settle()
    assert (
        len(window.state.project.records) > runs and "endless" not in window.state.run.recipe.template_names
    )
    qtbot.waitUntil(lambda: not is_stuck(tmp_path), timeout=60_000)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process.")
@pytest.mark.parametrize("how", ["pattern", "import"])
def test_one_ctrl_c_stops_it(tmp_path, how):
    command = ["train", "sample:spam", "--template-file", str(write_endless(tmp_path, how))]
    with subprocess.Popen([sys.executable, "-m", "workbench", *command], stderr=subprocess.PIPE) as parent:
        try:
            wait_until_stuck(tmp_path)
            parent.send_signal(signal.SIGINT)
            assert (parent.communicate(timeout=60)[1], parent.returncode) == (b"", 130)
        finally:
            parent.kill()
    assert not is_stuck(tmp_path)
