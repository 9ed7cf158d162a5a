"""Looking for a word in every byte of a home, its compressed history included."""

from dulwich.object_store import DiskObjectStore

from nagori.companion.erasing.erase import erase
from nagori.domain.progress import unreported


def holders(home, word):
    files = [it for it in home.root.rglob("*") if it.is_file() and "backups" not in it.parts]
    found = [it for it in files if word.encode().lower() in it.read_bytes().lower()]
    for objects in home.root.glob("**/history/objects"):
        store = DiskObjectStore(objects)
        found += [objects for id in store if word.encode().lower() in store.get_raw(id)[1].lower()]
        store.close()
    return sorted({path.relative_to(home.root).as_posix() for path in found})


async def erased(house, wish):
    """Erase with the companion closed, as the app does, and give the account."""
    await house.companion.close(5)
    try:
        return erase(wish, house.home, unreported)
    finally:
        await house.open()
