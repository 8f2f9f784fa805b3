from engine.core.jit import kernel_sources


def test_the_kernel_cache_finds_its_sources_in_any_folder_and_all_that_they_import(tmp_path):
    files = {
        "new/deep/kernels.py": "from engine.new import limits\n\n@kernel\ndef f(): ...",
        "new/limits.py": "from engine.sizes import (\n    WIDTH,\n)",
        "sizes.py": "WIDTH = 1",
        "caller.py": "from engine.new.deep.kernels import f",
    }
    for name, source in files.items():
        (path := tmp_path / "engine" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    assert [path.name for path in kernel_sources(tmp_path)] == [
        "kernels.py",
        "limits.py",
        "sizes.py",
    ]
