import pytest

from kbbench.errors import KbbenchError
from kbbench.writing import new_folder


@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_appears_whole_or_not_at_all_and_is_never_overwritten(tmp_path, exists):
    folder = tmp_path / "out"
    if exists:
        folder.mkdir()
    with pytest.raises(ZeroDivisionError), new_folder(folder) as draft:
        (draft / "half").write_text(str(1 / 0))
    assert list(tmp_path.rglob("*")) == [folder] * exists
    with new_folder(folder) as draft:
        (draft / "whole").touch()
    with pytest.raises(KbbenchError, match="not empty"), new_folder(folder):
        pass
    assert sorted(tmp_path.rglob("*")) == [folder, folder / "whole"]
