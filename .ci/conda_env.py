"""Install packages of conda-forge: python conda_env.py FOLDER PLATFORM SPEC..."""

import asyncio
import os
import sys

from rattler import Platform, VirtualPackage, install, solve


async def main(folder: str, platform: str, *specs: str) -> None:
    native = Platform(platform) == Platform.current()
    records = await solve(
        [os.environ.get("OPLINK_CONDA_CHANNEL") or "conda-forge"],
        specs,
        platforms=[Platform(platform), Platform("noarch")],
        virtual_packages=VirtualPackage.detect() if native else [],
    )
    await install(records, folder, platform=Platform(platform), show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
    # A worker thread of rattler may still hold Python objects, and it crashes the interpreter if
    # that shuts down first (PyO3/pyo3-async-runtimes#40). The files are written, so skip that.
    os._exit(0)
