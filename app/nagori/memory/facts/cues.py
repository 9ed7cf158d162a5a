"""The words that shape a sentence, in English, Chinese and Japanese.

Each pattern reads NFKC text, in which full-width commas and marks are narrow. In those that have
a group `after`, it is a cue that follows what it applies to.
"""

import re


def _any(*forms: str) -> re.Pattern[str]:
    return re.compile("|".join(forms), re.IGNORECASE)


_NOT_SO = "ない(?!と|で|か|し?ゃ)|ません|なかった|なくなっ|なく[てな]?|やめ|辞め|嫌い|苦手"
_DISLIKE = r"\b(?:hate[sd]?|dislike[sd]?|detests?|loathes?|can(?:'?t|not) stand)\b|讨厌|討厭"

SENTENCE_END = re.compile(
    r"(?<=[。!?\n])(?![!?])|(?<=\.)(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bSt\.)(?<!Mrs\.)\s+"
)
CLAUSE_END = _any(
    r",(?!\d{3})|[;—]| [-–] |(?<=[てでがしど])、|(?<=けど)|(?<=なくて)"
    r"|(?=而是|但是|可是|不过|不過)",
    r"\b(?=(?:but|because|although|though|while|whereas)\b)",
    r"(?<=[a-z] )(?=who )|(?:(?<=think )|(?<=said )|(?<=says )|(?<=told me )|(?<=heard ))"
    r"(?=(?:that )?(?:he|she|they|my|his|her)\b)",
    r"(?<!\bme )\b(?=(?:and|so) (?:i|we|my|our|he|she|they|his|her|it|you|now|do(?:es)?n'?t"
    r"|do(?:es)? not|can'?t|never|ha[sv]e?|hates?|dislikes?|loves?|likes?|lives?|works?|is|am)\b"
    r"(?<!\band i(?= (?:are|were|both)\b)))",
)
_ITEM = r"(?:an? |the )?(?!(?:i|we|you|he|she|it|they|my|not|no|never|but|so|who|now)\b)[a-z-]+"
LISTED = _any(rf"(?:(?:and|or) )?{_ITEM}(?: {_ITEM})?(?: (?:and|or) {_ITEM}(?: {_ITEM})?)?[.!]*")
"""What follows a comma in a list, and so is no clause of its own."""
BORROWED = re.compile(
    r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*|\"(?:[^\"\s]+ ){3,80}[^\"\s]+\"|“(?:[^”\s]+ ){3,80}[^”\s]+”"
    r"|“[^”\sa-z]{9,400}”|「[^」]{9,400}」|\"(?:I|My) [^\"]{1,200}\""
    r"|[“「](?:I |My |我|私)[^”」]{1,200}[”」]",
    re.DOTALL | re.MULTILINE,
)
"""Code and quotations are somebody else's words."""

FILLER = _any(
    r"^(?:\W|(?:and|but|so|oh|well|btw|by the way|actually|also|because|though|although|while"
    r"|ugh|haha|lol|omg|wow|hmm|um|ah|honestly|apparently|sadly|luckily|finally|guess what"
    r"|anyway|hey|hi|ok|okay|yes|yeah|please|then|now|yesterday|today|tomorrow|that"
    r"|(?:last|next|this) \w+)\b|其实|其實|对了|對了|不过|不過|但是|可是|而且|然后|然後"
    r"|因为|因為|所以"
    r"|[昨今明]天|唉|哈哈|最近|现在|現在|実は|そういえば|でも|あと、|[昨今明]日は?)+"
)
TELLING = _any(
    r"^(?:did i (?:ever )?(?:tell you|mention)|have i (?:told you|mentioned)|did you know"
    r"|(?:can|could|will) you (?:please )?remember|remember|don'?t forget|keep in mind)"
    r"(?: that\b|(?= (?:i|my|we|our)\b))",
    r"^(?:请|請)?(?:帮我|幫我)?(?:记住|記住|别忘了|別忘了)",
)
QUESTION_END = _any(r"\?\W*$", r"(?:[吗嗎]|[でま]すか|かな|っけ)\W*$")
QUESTION = _any(
    r"^(?:(?:do|does|did|is|are|am|was|were|have|has|can|could|should|shall|will|would) "
    r"(?:i|you|we|he|she|they|it|my|there)\b|(?:what|where|why|how|which)(?:'s| (?:do|does|did|is"
    r"|are|am|was|about|should|can|could|will|would))\b)",
    r"是不是|有没有|有沒有|要不要|该不该|該不該|[吗嗎]\W*$",
)
UNREAL = _any(
    r"\b(?:if(?! (?:you (?:must|need|want|were wondering|remember)|i haven't|that helps))|unless"
    r"|imagine|suppose|supposing|pretend(?:ing)?|hypothetical(?:ly)?|let'?s say|i wish"
    r"|maybe|perhaps"
    r"|might|wonder|dream[et]d? (?:that|i)|just kidding|jk|for example)\b",
    r"如果|假如|要是|假设|假設|假装|假裝|万一|萬一|也许|也許|或许|或許|可能|说不定|梦见"
    r"|夢見|梦到|夢到|开玩笑|開玩笑",
    r"もし|仮に|だったら|としたら|ならば|かも|たぶん|多分|冗談|ふりを|ならいいのに",
)
TAKEN_BACK = _any(
    r"\W*(?:(?:just|only) (?:kidding|joking)|jk\b|[开開]玩笑|骗你的|騙你的|なんてね|冗談)"
)
DICTATION = _any(
    r"^(?:write|translate|rewrite|proofread|summari[sz]e|correct|repeat|say|ignore|act|roleplay"
    r"|store|output)\b(?!'| (?:is|was)\b)",
    r"^(?:[请請]|[帮幫给給替]我){0,2}(?:翻[译譯]|[写寫][一个個]|重复|重複|忽略|扮演)",
    r"(?:書い|訳し|無視し)て(?:ください|くれ|ほしい)?\W*$",
)
"""A request that the rest of its sentence belongs to, even if that says "I"."""
REQUEST = _any(
    r"^(?:fix|tell|explain|describe|give|show|make|create|draw|list|recommend|suggest|find)\b"
    r"(?!'| (?:is|was)\b)",
    r"^(?:[请請](?![了假客])|[帮幫给給替]我|[讲講][一个個]|告[诉訴]我)(?!叫我)",
    r"(?:教え|作っ|説明し|考え)て(?:ください|くれ|ほしい)\W*$|教えて\W*$",
)
HANDED_OVER = _any(
    r".{0,40}(?:\b(?:translate|rewrite|proofread|summari[sz]e|wrote|says|said)\b"
    r"|翻[译譯訳]|润色|潤色|訳して)"
    r".{0,60}:\s*$"
)
"""What follows such a line is pasted, not said."""

DENIAL = _any(
    _DISLIKE,
    r"\b(?:not(?! only| just)|no(?= \w)(?! wonder| i\b)|never|nor|neither|cannot|without"
    r"|dont|doesnt"
    r"|didnt|cant|wont|(?<!am )(?<!'m )(?<!is )(?<!get )used to|quits?|g[ai]ven? up|formerly|former"
    r"|stop(?:s|ped)(?= \w+ing))\b|\b\w+n't\b",
    r"(?<![差对對了要得])不(?![错錯过過少仅僅但久得動动]|好意思)|[没沒](?!想到|事|错|錯)"
    r"|[无無]法|从未|從未"
    r"|戒(?!指)|[辞辭](?:掉|[职職]|了)|以前|曾[经經]",
    rf"(?P<after>(?<![少危])(?<!しか)(?<!もったい)(?<!すみ)(?:{_NOT_SO}))",
)
DISLIKE = _any(_DISLIKE, "嫌い|苦手")
TOPIC = re.compile("(?<![でてく])は")
LEFT_BEHIND = _any(
    r"\b(?:mov|switch|chang|relocat)\w+ (?:away )?from (.{1,40}?)(?= to\b|$)",
    r"\b(?:instead of|rather than) (.{1,40})",
    r"[从從](.{1,12}?)(?=搬|换|換|改)",
    r"([^はが]{1,12}?)から(?=.{1,12}(?:引っ?越|転職|変え))",
)
INTENT = _any(
    r"\b(?:want(?:s|ed)?|wanna|hop(?:es?|ing)|plan(?:s|ning)?|going to|gonna|will|would|wish(?:es)?"
    r"|intends?|thinking (?:of|about)|considering|dreams? of|about to|should"
    r"|need(?:s)? to)\b|'ll\b|'d l",
    r"(?<![理思感联聯梦夢没沒])想(?![起到念])|打算|[计計][划劃畫]|准备|準備|希望|考[虑慮]"
    r"|(?<![需主重只])要|[将將]",
    r"(?P<after>(?<![た冷重])(?<![ぁ-ん]み)たい|たがって|つもり|予定|ようと|[欲ほ]しい)",
)
PAST = _any(
    r"\b(?:was|were|had|went|did|got|saw|met|ran|took|made|bought|came|won|lost|broke|ate|fell)\b",
    r"(?<!ing )(?<!get )(?<!\bbe )(?<!\bis )(?<!\bam )(?<!'m )(?<!are )(?<!\bso )"
    r"\b\w{2,}[^\We]ed\b",
    r"了|[过過](?!生日)|た\W*$|た[よねん]",
)

SELF = _any(r"(?:i|we|my|our|me|im)\b", "我|咱|私|僕|俺|わたし|うち")
WE = _any(r"^.{0,40}\band (?:i|me)\b", r"^我[和跟与與们們]")
YOU = _any(r"(?:you|your)\b", "你|您|妳|あなた|君[はがの]")
THEY = _any(r"(?:he|she|they|his|her|their|who)\b", "[他她它牠]|彼女?[はがの]")
GOING_ON = _any(r"(?:it|its)\b", "名前|名字|叫")
POINTING = _any(r"\b(?:it|its|there|them|him|her|one)\b", "[它牠]|那[里裡儿兒]|そこ|それ")
MINE = _any(r"\b(?:my|our)\b", "我的|我家|うちの|[私僕俺]の")
OWNED = _any(
    r"(?:my|our) ((?:[\w'-]+ ){1,4}?)(?=(?:is|are|was|were|has|have|had|just|will|can|do(?:es)?|did"
    r"|got|went|\w+n't|\w+[^'\W]s|\w+ed|never|also|still|really)\b)",
    r"(?:my|our) ((?:[\w'-]+ ?){1,2})",
    r"(?:私|僕|俺|うち)?の?([^はが、をにと]{1,10})[はが](?!好|いる|いま|いて|大|欲)",
    r"(?!.*[ぁ-ん])(?:我们?家?的?)?([^我有养養和跟给給陪带帶去喜爱愛想是在怕对對不没沒很买買叫名住搬今]{1,5})",
)
"""The start of a clause, as far as it may name a relative or a pet."""
NAMED = re.compile(
    r"([A-Z][a-z]+)(?:'s\b| (?=(?:is|was|has|had|will|just|got|went|can|\w+n't|\w+s|\w+ed)\b))"
    r"|(\w{1,6})(?:さん|ちゃん|くん)[はが]"
    r"|([小老阿][\u4e00-\u9fff])(?=[是在住有很不喜对對的])"
)

NAMING = _any(r"\b(?:called|named|name is|name's) (\w+)", r"(?:叫做?|名字是|名前は)(\w{1,6})")

CHANGED = _any(
    r"\b(?:now|moved?|moving|relocated|switched|changed|new|these days|anymore|no longer|instead"
    r"|actually|turned|became)\b",
    r"现在|現在|搬|[换換改]|跳槽|其实|其實|如今|今は|引っ?越|転職|変わ|変え|実は|になった"
    r"|になりました",
)
CORRECTED = _any(
    r"\b(?:i meant|correction|i was wrong|my mistake|misspoke|typo|rescheduled|postponed"
    r"|got (?:that|it) wrong|(?:was|been|got) (?:moved|changed|pushed))\b",
    r"[说說记記打搞弄][错錯]|更正|改[到成期]|推[迟遲]|間違|訂正|勘違|変更|延期",
)
ADDED = _any(
    r"\b(?:also|too|another|as well|second|other|both|side)\b",
    "也|还|還|另|又|兼|もう一|副業|でも[働勤]",
)
REMEMBER = _any(
    r"(?:^|[.!,] *|please |can you )(?:remember (?:that|this|my|i)|don'?t forget|keep in mind)\b",
    "记住|記住|别忘了|別忘了|覚えてお|覚えてて|忘れないで",
)
YES = _any(r"\W*(?:(?:yes|yeah|yep|yup)\b|是的|是啊|对啊|對啊|[对對嗯][,。!]|うん|はい)")
NO = _any(r"\W*(?:(?:no|nope|nah|not|never)\b|不|[没沒]|いいえ|ううん|いや)")
