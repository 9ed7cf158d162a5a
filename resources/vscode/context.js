// What goes along with a question.
"use strict";

const vscode = require("vscode");

const LONGEST_TEXT = 2_000_000;
const MOST_PROBLEMS = 200;
const SEVERITIES = ["error", "warning", "information", "hint"];
const DOCUMENTS = ["file", "untitled", "vscode-remote"];

/** The editor with the user's own file, even while a diff or the output has the focus. */
function ownEditor() {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find(
    (editor) => editor && DOCUMENTS.includes(editor.document.uri.scheme),
  );
}

/** Empty for a folder on another computer, which Nagori cannot reach. */
function folder() {
  const uri = ownEditor()?.document.uri;
  const found =
    (uri && vscode.workspace.getWorkspaceFolder(uri)) ?? vscode.workspace.workspaceFolders?.[0];
  const isHere = found?.uri.scheme === "file";
  return isHere ? found.uri.fsPath : "";
}

function openFile() {
  const editor = ownEditor();
  if (!editor) return undefined;
  const { document, selection } = editor;
  const diagnostics = [...vscode.languages.getDiagnostics(document.uri)]
    .sort((one, other) => one.severity - other.severity)
    .slice(0, MOST_PROBLEMS)
    .map((problem) => ({
      line: problem.range.start.line + 1,
      severity: SEVERITIES[problem.severity],
      message: problem.message.slice(0, 2000),
      source: (problem.source ?? "").slice(0, 200),
    }));
  const text = document.getText();
  return {
    name: vscode.workspace.asRelativePath(document.uri, false),
    text: text.length > LONGEST_TEXT ? "" : text,
    unsaved: document.isDirty,
    line: selection.start.line + 1,
    selection: document.getText(selection).slice(0, LONGEST_TEXT),
    diagnostics,
  };
}

module.exports = { folder, openFile };
