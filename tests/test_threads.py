import numpy  # noqa: F401 - loads a BLAS
from threadpoolctl import threadpool_info, threadpool_limits

from docman.threads import single_threaded_blas


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_programs_blas_setting_comes_back_after_blocks_that_overlap():
    with threadpool_limits(2, user_api="blas"):
        before, first, second = blas_threads(), single_threaded_blas(), single_threaded_blas()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() <= {1}
        second.__exit__(None, None, None)
        assert blas_threads() == before
