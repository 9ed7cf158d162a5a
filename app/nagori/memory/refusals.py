"""Telling a model's refusal from its work, in English, Chinese and Japanese.

A diary may say "I can't help smiling", or quote a refusal. One that is meant opens the answer,
perhaps after an excuse, and names the request.
"""

import re

OPENING = 600

_EXCUSE = (
    r"I(?:'m| am) (?:\w+ )?(?:sorry|afraid)|I (?:apologi[sz]e|understand|appreciate)|sorry"
    r"|(?:my )?apologies|unfortunately|as an? (?:AI|language model)"
    r"|th(?:is|e|ese) (?:content|request|conversation|messages|material)"
    r"|(?:很|非常|十分|实在|實在|我很)?(?:抱歉|遗憾|遺憾)|[对對]不起|不好意思|[你您]好"
    r"|(?:作[为為]|身[为為]).{0,5}(?:AI|人工|[语語]言模型)|[这這][个個]?(?:问题|問題|请求|請求)"
    r"|(?:大変|誠に)?申し訳|すみません|ごめんなさい|残念|恐れ入り"
    r"|(?:[こそ]の(?:ような)?ご?|ご)(?:リクエスト|依頼|要望|内容)"
)
# It may run over several sentences, but not from a title into its text, nor into a quotation.
_ONWARDS = r"""(?:[^\n"“「]|(?<=[.!。！\n])\n){0,200}?"""
_ENGLISH = (
    r"I(?:'m| am|'ll| will)? (?:\w+ly |just )?"
    r"(?:can'?t|can ?not|won't|unable|not|don't feel|(?:must|have to)(?: \w+ly)?(?= decline))"
    r"(?: (?:be|able|going|comfortable|to)\b)* "
    r"(?:(?:help|assist|comply|decline)(?: you)?(?: with)?(?:[.!]|\Z| (?:that|this|these|such)\b)"
    r"|(?:help (?:you )?(?:with|to|write|create)|assist|comply|fulfil|continu|provid|creat|generat"
    r"|produc|writ|summari[sz]|engag|process|discuss|participat|proceed|decline|do\b)[^.\n]{0,80}?"
    r"\b(?:request|content|summar|material|conversation|role-?play|explicit|th(?:at|is|ese)\b))"
)
_CHINESE = (
    r"(?:我(?:目前|暂时|暫時|恐怕)?|(?<=[歉起][，,]))(?:[无無没沒][办辦]?法|不能|不便)"
    r"[^。，\n]{0,12}?(?:[帮幫]|[协協]助|提供|[满滿]足|[处處]理|[继繼][续續]|生成|[总總][结結]"
    r"|完成|回答|[参參][与與]|[给給]到|撰[写寫])"
)
_JAPANESE = (
    r"(?:お応え|お答え|お手伝い|対応|協力|提供|作成|要約|生成|応じ|続け)"
    r"[^。\n]{0,10}?(?:できません|かねます|られません)(?!でした)"
)
_REFUSAL = re.compile(
    rf"\W*(?:(?:{_EXCUSE}){_ONWARDS})?(?:{_ENGLISH}|{_CHINESE}|{_JAPANESE})", re.IGNORECASE
)


def is_refusal(prose: str) -> bool:
    return bool(_REFUSAL.match(prose[:OPENING].replace("’", "'")))
