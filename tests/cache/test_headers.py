import pytest

from oplink.cache.headers import header_licences, tensorflow_headers


@pytest.mark.real
def test_the_headers_are_those_of_the_minor_version_and_fit_windows_paths(cache):
    folder = tensorflow_headers("2.10", cache)
    assert "TF_MINOR_VERSION 10" in (folder / "tensorflow/core/public/version.h").read_text()
    assert (folder / "Eigen/Core").is_file()
    assert max(len(str(path.relative_to(folder))) for path in folder.rglob("*")) < 140


@pytest.mark.real
def test_the_headers_of_1_15_are_where_they_include_each_other_from(cache):
    folder = tensorflow_headers("1.15", cache)
    assert (folder / "tensorflow/core/framework/op_kernel.h").is_file()
    assert not (folder / "tensorflow_core").exists()


@pytest.mark.real
def test_the_headers_come_with_their_licences(cache):
    assert any(b"Apache License" in text for text in header_licences("2.10", cache).values())
