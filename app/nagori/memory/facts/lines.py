"""Reading the `[category] content` lines of a model's answer. All else in it is ignored."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from nagori.domain.tags import MEMORY_TAGS, without_tags
from nagori.memory.answers import without_thoughts

LONGEST_FACT = 300
LONGEST_SUBTYPE = 24
MOST_LINES = 200

_NAMES = {
    "profile": "profile profiles identity personal 资料 資料 个人资料 個人資料 个人信息 個人資訊 "
    "档案 檔案 画像 畫像 身份 身分 基本信息 プロフィール プロファイル 個人情報",
    "preference": "preference preferences pref likes 偏好 喜好 爱好 愛好 好み 嗜好",
    "event": "event events plan 事件 经历 經歷 计划 計劃 計畫 出来事 イベント 予定",
    "relation": "relation relations relationship relationships 关系 關係 人际关系 人際關係 "
    "関係 人間関係",
    "topic": "topic topics 话题 話題 主题 主題 トピック",
    "custom": "custom other 自定义 自定義 自訂 其他 カスタム その他",
}
_CATEGORIES = {name: category for category, names in _NAMES.items() for name in names.split()}
_THOUGHTS = ("reasoning", "thought", "analysis", "reflection", "scratchpad")
_MUSING = re.compile(r"reason|think|thought|analy|note|explan|思考|推理|分析|说明|說明|考え")
_LINE = re.compile(
    r"(?:[-*•·・>#+–—\s]|[(（]?\d{1,3}[.)、．）]|[①-⑳]|[`_])*"
    r"[\[［【〔](?P<label>[^\[\]［］【】〔〕]{1,60})[\]］】〕][*_`\s]*[-–—:：]?(?P<text>.*)"
)
_EMPTY = re.compile(r"\W*(?:none|nothing|n/?a|unknown|content|fact|なし|无|無|内容|事实)?\W*", re.I)
_QUOTES = ('""', "“”", "「」", "''")


class Proposal(NamedTuple):
    category: str
    subtype: str
    text: str


def proposals_in(answer: str) -> list[Proposal]:
    """Each once, in order."""
    prose = without_tags(without_thoughts(answer), (*_THOUGHTS, *MEMORY_TAGS))
    return list(dict.fromkeys(_proposals(prose)))[:MOST_LINES]


def _proposals(prose: str) -> Iterator[Proposal]:
    for line in prose.splitlines():
        if len(line) > 2 * LONGEST_FACT or not (found := _LINE.fullmatch(line)):
            continue
        label, text = _label(found["label"]), _bare(found["text"])
        if label and len(text) <= LONGEST_FACT and not _EMPTY.fullmatch(text):
            yield Proposal(*label, text)


def _label(written: str) -> tuple[str, str] | None:
    folded = unicodedata.normalize("NFKC", written).casefold().replace("/", ":")
    name, _colon, subtype = (part.strip(" *_`") for part in folded.partition(":"))
    if name in _CATEGORIES:
        return _CATEGORIES[name], subtype[:LONGEST_SUBTYPE]
    # Small models make up categories such as [health], for facts that are sound otherwise.
    is_word = name.isalpha() and len(name) <= LONGEST_SUBTYPE
    return ("custom", name) if is_word and not _MUSING.search(name) else None


def _bare(written: str) -> str:
    text = " ".join(written.replace("**", "").split()).strip("` ")
    is_quoted = text[:1] + text[-1:] in _QUOTES and text[-1] not in text[1:-1]
    return text[1:-1].strip() if is_quoted else text
