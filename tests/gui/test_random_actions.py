from functools import partial

from tests.gui.monkey import Monkey, make_files
from texview.gui import dialogs


def test_random_actions_leave_no_error_and_no_stale_result(open_window, tmp_path, monkeypatch):
    make_files(tmp_path)
    monkey = Monkey(partial(open_window, wait=False), tmp_path, seed=1)
    with monkeypatch.context() as patch:
        for name, answer in monkey.answers().items():
            patch.setattr(dialogs, name, answer)
        for _ in range(150):
            monkey.act()
        monkey.check()
