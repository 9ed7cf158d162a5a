"""Qt WebEngine links to QML, but Nagori runs none. The stock hook would add every QML module."""

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
