"""How the HTML book looks, on a screen and on paper."""

STYLE = """
:root { --paper: #fbf8f2; --ink: #2b2722; --faint: #756c60; --rule: #e0d8ca; --mark: #a4502f;
  --wash: #f3ede1; --serif: "Iowan Old Style", Charter, Georgia, "Noto Serif"; }
@media screen and (prefers-color-scheme: dark) {
  :root { --paper: #1d1b19; --ink: #e6e0d6; --faint: #a0978a; --rule: #3a3631; --mark: #e39a72;
    --wash: #272421; } }
html { background: var(--paper); color: var(--ink); font: 18px/1.75 var(--serif), serif; }
html:lang(zh-CN) { font-family: var(--serif), "Noto Serif CJK SC", "Songti SC", SimSun, serif; }
html:lang(zh-TW) { font-family: var(--serif), "Noto Serif CJK TC", "Songti TC", PMingLiU, serif; }
html:lang(ja) { font-family: var(--serif), "Noto Serif CJK JP", "Yu Mincho", serif; }
body { max-width: 36rem; margin: 0 auto; padding: 0 1.25rem 6rem; overflow-wrap: anywhere; }
header { padding: 7rem 0 3rem; text-align: center; }
h1 { margin: 0; font-size: 2.6rem; font-weight: 400; line-height: 1.2; }
h1::after { content: ""; display: block; width: 3rem; margin: 1.5rem auto;
  border-top: 2px solid var(--mark); }
header p { color: var(--faint); }
nav { display: flex; flex-wrap: wrap; justify-content: center; gap: .2rem 1.5rem;
  font-size: .85rem; }
nav.years { display: grid; grid-template-columns: auto repeat(12, minmax(0, 2rem)); gap: .2rem 0;
  text-align: center; }
nav b { grid-column: 1; padding-right: 1rem; font-weight: 400; }
li.task { list-style: none; text-indent: -1.2em; }
nav a { color: var(--faint); text-decoration: none; }
a, nav a:hover { color: var(--mark); }
h2 { margin: 4.5rem 0 0; padding-bottom: .5rem; border-bottom: 1px solid var(--rule);
  font-size: 1.6rem; font-weight: 400; }
h3 { margin: 2.75rem 0 .5rem; color: var(--mark); font: 600 .75rem/1.4 system-ui, sans-serif;
  letter-spacing: .08em; text-transform: uppercase; }
h4 { margin: 0; font-size: 1.2rem; line-height: 1.4; }
h5, h6 { margin: 1.2rem 0 0; font-size: 1rem; }
p, ul, ol, pre, table, blockquote { margin: .6rem 0; }
article + article { margin-top: 1.5rem; }
blockquote { padding-left: 1rem; border-left: 2px solid var(--rule); color: var(--faint); }
code { font: .8em/1.5 ui-monospace, Consolas, monospace; }
pre { padding: .7rem 1rem; background: var(--wash); border-radius: 6px; white-space: pre-wrap; }
table { border-collapse: collapse; }
td, th { padding: .2rem .7rem; border: 1px solid var(--rule); }
hr { width: 3rem; margin: 1.5rem auto; border: 0; border-top: 1px solid var(--rule); }
.summary, .journal { padding: .9rem 1.2rem .4rem; background: var(--wash); border-radius: 8px; }
.summary, .journal, .message { font-size: .9rem; }
:is(.summary, .journal, .message) h4 { color: var(--faint);
  font: 600 .72rem/1.6 system-ui, sans-serif; }
.message { padding-left: 1rem; border-left: 2px solid var(--rule); }
.message.mine { border-color: var(--mark); }
.message + .message { margin-top: .8rem; }
.message p:first-child { margin-top: 0; }
@page { margin: 22mm 20mm; @bottom-center { content: counter(page); font: 9pt serif; } }
@page :first { @bottom-center { content: none; } }
@media print {
  html { background: none; font-size: 11pt; }
  body { padding: 0; }
  header { padding-top: 70mm; }
  h2 { margin-top: 0; break-before: page; }
  h2, h3, h4, h5, h6 { break-after: avoid; }
  p { orphans: 2; widows: 2; }
}
"""
