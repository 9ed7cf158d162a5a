"""The commands for group scenes."""

from nagori.domain.i18n import N_
from nagori.ui.action import Action
from nagori.ui.navigator import Navigator
from nagori.widgets.dialogs import answer_of


async def edit_scene(navigator: Navigator, scene_id: str = "") -> None:
    from nagori.ui.scenes.dialog import SceneEditor

    await answer_of(SceneEditor(navigator, navigator.companion.characters.get(scene_id)))


NEW_SCENE = Action("new-scene", N_("New group scene…"), edit_scene, "", "chat", "add")
