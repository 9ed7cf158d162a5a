"""A PyInstaller runtime hook: lets a frozen build be its own child processes.

It runs before the hook that imports Qt. Most workers need no Qt, and Live2D must load first.
"""

import sys


def work(flag: str, arguments: list[str]) -> None:
    """Returns only if `flag` names no worker."""
    from nagori.pet import live2d_orders
    from nagori.providers.builtin import jobs as model_jobs
    from nagori.senses.hearing import jobs as hearing_jobs
    from nagori.senses.screen import ocr_worker

    if flag == model_jobs.FROZEN_FLAG:
        from nagori.providers.builtin import worker as model_worker

        model_worker.main()
    if flag == hearing_jobs.FROZEN_FLAG:
        from nagori.senses.hearing import worker as hearing_worker

        hearing_worker.main()
    if flag == live2d_orders.FROZEN_FLAG:
        from nagori.pet import live2d_worker

        live2d_worker.main()
    if flag == ocr_worker.FROZEN_FLAG:
        ocr_worker.main(arguments)
        sys.exit()


if sys.argv[1:] and sys.argv[1].startswith("--"):
    work(sys.argv[1], sys.argv[2:])
