"""The usual deeds in boundaries: how people name each, and the commands that do it."""

from typing import Literal, NamedTuple

from nagori.domain.i18n import N_

Act = Literal["read", "write", "delete"]


class Family(NamedTuple):
    title: str
    said: str
    """A pattern for its name in English, Chinese and Japanese, in lower case."""
    commands: tuple[str, ...] = ()
    """Read like the rules that forbid a command."""
    acts: tuple[Act, ...] = ()


def _each(programs: str, *verbs: str) -> tuple[str, ...]:
    return tuple(f"{program} {verb}" for program in programs.split() for verb in verbs)


_FORCING = _each("git", "push -f", "push --force*", "push * +*", "push --mirror")
_DELETE = "(?:删除|刪除|删掉|刪掉|削除|消[さしす])"

FORCE_PUSH = Family(
    N_("Force-pushing"),
    r"\bforced?[- _]?(?:push\w*|プッシュ|推送)"
    r"|\bpush\w* (?:with |using )?(?:--force\S*|-f\b|forc\w+)"
    r"|[强強](?:制|行)(?:的に|で)? ?(?:git )?(?:推送|push|プッシュ)|[强強]推|フォース・?プッシュ",
    _FORCING,
)
PUSH = Family(N_("Pushing"), r"\bpush(?:es|ed|ing)?\b|推送|プッシュ", ("git push",))
COMMIT = Family(N_("Committing"), r"\bcommit(?:s|ted|ting)?\b|提交|コミット", ("git commit",))

# The narrower come first, since each takes its words out of the text.
FAMILIES = (
    FORCE_PUSH,
    Family(
        N_("Rewriting history"),
        r"\brewrit\w+ (?:\w+ ){0,2}history|(?:改写|改寫|重写|重寫|修改).{0,5}(?:历史|歷史)"
        r"|履歴.?(?:書き?換|改変)",
        (*_each("git", "rebase", "commit --amend", "filter-branch", "filter-repo"), *_FORCING),
    ),
    Family(N_("Rebasing"), r"\brebas\w+|变基|變基|リベース", ("git rebase", "git pull --rebase*")),
    Family(
        N_("Amending commits"),
        r"(?:commit --)?\bamend\w*(?: (?:a )?commits?)?",
        ("git commit --amend",),
    ),
    Family(
        N_("Discarding changes"),
        r"\breset --hard|\bhard[- ]reset\w*|\bgit (?:reset|clean)\b|ハードリセット|変更.?破棄"
        r"|\bdiscard\w* (?:\w+ ){0,2}(?:changes|work)"
        r"|硬重置|[丢丟][弃棄].{0,5}(?:修改|更改|改动|變更)",
        _each(
            "git", "reset --hard", "clean", "checkout --", "checkout .", "checkout -f", "restore"
        ),
    ),
    Family(
        N_("Skipping git's hooks"),
        r"(?:commit |push )?(?:with )?--no-verify|\b(?:skip|bypass)\w* (?:[\w-]+ ){0,2}hooks?"
        r"|(?:跳过|跳過|绕过|繞過).{0,5}(?:钩子|鉤子|hooks?)|フック.?(?:スキップ|飛ば)",
        _each("git", "--no-verify", "commit -n"),
    ),
    Family(
        N_("Deleting branches"),
        rf"\b(?:delet|remov)\w+(?= (?:\w+ ){{0,2}}branch)"
        rf"|{_DELETE}(?=.{{0,8}}分支)|ブランチ.?{_DELETE}",
        _each("git", "branch -d", "branch --delete", "push -d", "push --delete", "push * :*"),
    ),
    Family(
        N_("Dropping data"),
        r"\b(?:drop|truncat|wip|delet|reset)\w*(?= (?:\w+ ){0,2}(?:database|db|table)s?\b)"
        rf"|删库|刪庫|(?:{_DELETE}|清空)(?=.{{0,5}}(?:数据库|資料庫|数据表|資料表))"
        rf"|(?:データベース|テーブル).?(?:{_DELETE}|ドロップ)",
        ("drop table", "drop database", "drop schema", "truncate table", "dropdb", "flushall"),
    ),
    PUSH,
    COMMIT,
    Family(N_("Merging"), r"\bmerg(?:e[sd]?|ing)\b|合并|合併|マージ", ("git merge", "gh pr merge")),
    Family(
        N_("Publishing packages"),
        r"\bpublish\w*|\b(?:cut|make|create) a release|^release\b|发布|發布|發佈|公開|リリース",
        (
            *_each("npm pnpm yarn cargo poetry uv hatch flit", "publish"),
            *("twine upload", "gem push", "docker push", "nuget push", "gh release create"),
        ),
    ),
    Family(
        N_("Deploying"),
        r"\bdeploy\w*|部署|上线|上線|デプロイ",
        ("deploy", "deploy.*", "deploy:*", "kubectl apply", "terraform apply", "helm upgrade"),
    ),
    Family(
        N_("Installing packages"),
        r"\binstall\w*|\badd\w* (?:\w+ ){0,2}(?:dependenc\w+|packages?)|安装|安裝|インストール"
        r"|(?:添加|新增).{0,3}(?:依赖|依賴)|依存.{0,3}追加",
        (
            *_each("npm pnpm yarn bun", "install", "add", "i"),
            *_each("pip* apt* brew winget choco conda gem go", "install"),
            *_each("uv poetry cargo", "add", "install"),
        ),
    ),
    Family(
        N_("Administrator rights"),
        r"\bsudo\b|\bas (?:root|admin\w*)|管理[员員者](?:权限|權限|権限)",
        ("sudo", "doas", "runas", "su"),
    ),
    Family(
        N_("Reaching the network"),
        r"\b(?:access|reach|use) the (?:network|internet)|\bdownload\w*|联网|連網|下载|下載"
        r"|ダウンロード|(?:ネットワーク|インターネット).?(?:接続|アクセス)",
        ("curl", "wget", "ssh", "scp", "invoke-webrequest", "git clone"),
    ),
    Family(
        N_("Deleting whole folders"),
        r"\brm -(?:rf|fr|r)\b",
        ("rm -r", "rm --recursive", "rd /s", "rmdir /s", "remove-item -recurse"),
    ),
    Family(
        N_("Deleting files"),
        rf"\b(?:delet|remov|eras)(?:e[sd]?|ing)\b|\brm\b|{_DELETE}",
        ("rm", "del", "rmdir", "rd", "unlink", "shred", "remove-item", "find -delete"),
        ("delete",),
    ),
    Family(
        N_("Changing files"),
        r"\b(?:edit|modify|change|touch|alter|overwrite|write)\b|修改|改动|改動|更改|编辑|編輯|碰"
        r"|覆盖|覆蓋|変更|編集|触|上書き|書き換",
        acts=("write", "delete"),
    ),
    Family(
        N_("Reading files"),
        r"\b(?:read|open|look at)\b|读取?|讀取?|查看|打[开開]|読|開[かく]",
        acts=("read",),
    ),
)
ANY_DEED = "|".join(f"(?:{family.said})" for family in FAMILIES)
