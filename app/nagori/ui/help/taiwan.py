"""The Simplified Chinese pages in Taiwan's characters and words."""

import re
from functools import cache
from typing import TYPE_CHECKING

from nagori.store.shipped import shipped

if TYPE_CHECKING:
    from opencc import OpenCC

_WORDS = {
    "用户设定": "使用者角色",
    "聊天记录": "聊天紀錄",
    "正则脚本": "正規表示式腳本",
    "备选回复": "候選回覆",
    "关键词": "關鍵字",
    "文件夹": "資料夾",
    "消息": "訊息",
    "回复": "回覆",
    "回忆": "回想",
    "预设": "預設檔",
    "密钥": "金鑰",
    "全局": "全域",
    "脚本": "腳本",
    "项目": "專案",
    "权限": "權限",
    "本地": "本機",
    "托盘": "系統匣",
    "通过": "通過",
    "参数": "參數",
    "对象": "對象",
    "类型": "類型",
    "数据文件夹": "資料夾",
    "智能体": "代理",
    "回收站": "垃圾桶",
    "撤销": "復原",
    "查找": "尋找",
    "连接": "連接",
    "审核": "審核",
    "镜像": "鏡像",
    "免提": "免持",
    "循环": "循環",
    "元数据": "中繼資料",
    "绑定": "連結",
    "屏蔽列表": "封鎖清單",
    "屏蔽": "封鎖",
    "列表": "清單",
    "批准": "核准",
    "网盘": "雲端硬碟",
    "口令": "密語",
    "文本": "文字",
    "账号": "帳號",
    "后台": "背景",
    "端口": "連接埠",
    "快捷键": "快速鍵",
    "字号": "字級",
    "沙盒": "沙箱",
    "在线": "線上",
    "转写": "轉錄",
    "“": "「",
    "”": "」",
}
"""Where OpenCC's choice is not that of the glossary."""
_KEPT = re.compile(rf"(\*\*[^*\n]+\*\*|{'|'.join(sorted(_WORDS, key=len, reverse=True))})")


def for_taiwan(text: str) -> str:
    """What is in bold is a label, and becomes the one that the Traditional window shows."""
    pieces = _KEPT.split(text)
    pieces[::2] = map(_converter().convert, pieces[::2])
    pieces[1::2] = (_WORDS.get(it) or f"**{_label(it.strip('*'))}**" for it in pieces[1::2])
    return "".join(pieces)


def _label(simplified: str) -> str:
    return _labels().get(simplified) or for_taiwan(simplified)


@cache
def _labels() -> dict[str, str]:
    import polib

    simplified, traditional = (
        {entry.msgid: entry.msgstr for entry in polib.pofile(str(shipped("i18n", f"{it}.po")))}
        for it in ("zh_CN", "zh_TW")
    )
    return {text: traditional.get(english, "") for english, text in simplified.items()}


@cache
def _converter() -> "OpenCC":
    from opencc import OpenCC

    return OpenCC("s2twp")
