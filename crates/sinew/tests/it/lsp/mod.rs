//! `sinew lsp`, over the protocol. In a test's text, `§` marks the caret.

mod actions;
mod completion;
mod diagnostics;
mod downloads;
mod navigation;
mod rehearsal;
mod robustness;

use std::fs::File;
use std::ops::{Deref, DerefMut};

use serde_json::{Value, json};
use sinew_probe::{Editor, offset_of};

use crate::project::{Project, SINEW};

const CARET: char = '§';

struct Desk {
    editor: Editor,
    project: Project,
}

impl Deref for Desk {
    type Target = Editor;

    fn deref(&self) -> &Editor {
        &self.editor
    }
}

impl DerefMut for Desk {
    fn deref_mut(&mut self) -> &mut Editor {
        &mut self.editor
    }
}

/// A panic that the server survives still shows on its standard error.
impl Drop for Desk {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.project.read(".stderr"), "");
        }
    }
}

fn editor_on(project: &Project, program: &str, options: Value) -> Editor {
    let capabilities = json!({
        "textDocument": { "completion": { "completionItem": { "snippetSupport": true } } },
        "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } },
    });
    let stderr = File::options().create(true).append(true).open(project.path(".stderr")).unwrap();
    let initialize = json!({ "capabilities": capabilities, "initializationOptions": options });
    Editor::start(project.command(program, "lsp").stderr(stderr), &project.path(""), initialize)
}

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        Self::on(Project::with(files), json!({ "restoreModules": false }))
    }

    fn with_schemas(files: &[(&str, &str)]) -> Self {
        let project = Project::with(files);
        project.write(".generated/types.json", schemas());
        project.sinew("types import .generated").exits(0);
        Self::on(project, json!({ "restoreModules": false }))
    }

    fn on(project: Project, options: Value) -> Self {
        Self { editor: editor_on(&project, SINEW, options), project }
    }

    /// Puts the text in the editor, and gives the parameters of a request at its caret.
    fn type_in(&mut self, name: &str, marked: &str) -> Value {
        let text = marked.replace(CARET, "");
        match self.is_open(name) {
            true => {
                let old = self.text(name).len();
                self.edit(name, 0..old, &text)
            }
            false => self.open_with(name, &text),
        }
        self.place(name, marked.find(CARET).unwrap_or(0))
    }

    /// The parameters of a request at the caret of a part of a file.
    fn at(&self, name: &str, marked: &str) -> Value {
        let start = self.text(name).find(&marked.replace(CARET, "")).unwrap();
        self.place(name, start + marked.find(CARET).unwrap())
    }

    fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.text(name).find(old).unwrap();
        self.edit(name, start..start + old.len(), new);
    }

    /// `code: underlined text` for each diagnostic.
    fn problems(&mut self, name: &str) -> Vec<String> {
        let all = self.diagnostics(name);
        let show = |it: &Value| {
            format!("{}: {}", it["code"].as_str().unwrap(), self.covered(name, &it["range"]))
        };
        all.iter().map(show).collect()
    }

    fn covered(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offset_of(&text, &range["start"])..offset_of(&text, &range["end"])].into()
    }

    /// `file:line text`.
    fn shown(&self, location: &Value) -> String {
        let (name, range) = (self.name_of(&location["uri"]), &location["range"]);
        format!(
            "{name}:{} {}",
            range["start"]["line"].as_u64().unwrap() + 1,
            self.covered(&name, range)
        )
    }

    fn apply_to(&mut self, name: &str, edits: &Value) {
        if !self.is_open(name) {
            self.open(name);
        }
        let text = self.text(name);
        let place = |edit: &Value, end| offset_of(&text, &edit["range"][end]);
        let mut edits = Vec::from_iter(edits.as_array().unwrap());
        edits.sort_by_key(|edit| place(edit, "start"));
        for edit in edits.into_iter().rev() {
            self.edit(
                name,
                place(edit, "start")..place(edit, "end"),
                edit["newText"].as_str().unwrap(),
            );
        }
    }

    fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            self.apply_to(&self.name_of(&uri.as_str().into()), edits);
        }
    }

    fn report_on_disk(&mut self, name: &str, kind: u8) {
        let changes = [json!({ "uri": self.uri(name), "type": kind })];
        self.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Widgets in three versions with a child type, and scripts, whose body is a tagged union.
fn schemas() -> String {
    let to = |at: usize| json!({ "$ref": format!("#/{at}") });
    let member =
        |at, flags: u8, text: &str| json!({ "type": to(at), "flags": flags, "description": text });
    let object =
        |name: &str, members| json!({ "$type": "ObjectType", "name": name, "properties": members });
    let literal = |text: &str| json!({ "$type": "StringLiteralType", "value": text });
    let resource =
        |name: &str, body| json!({ "$type": "ResourceType", "name": name, "body": to(body) });
    let name = member(0, 1, "The widget's name.");
    json!([
        { "$type": "StringType" },
        literal("Small"),
        literal("Large"),
        { "$type": "UnionType", "elements": [to(1), to(2), to(0)] },
        object("Sku", json!({ "size": member(3, 1, "How *big* it is.") })),
        { "$type": "BooleanType" },
        { "$type": "ArrayType", "itemType": to(4) },
        object("Details", json!({
            "enabled": member(5, 0, "Whether it runs."),
            "endpoint": member(0, 2, "Where it answers."),
            "spares": member(6, 0, "What replaces it."),
        })),
        object("Widget", json!({
            "name": name,
            "location": member(0, 1, "Its region."),
            "sku": member(4, 1, "What it costs."),
            "properties": member(7, 0, "The rest."),
        })),
        resource("Example.Shop/widgets@2023-01-01", 8),
        resource("Example.Shop/widgets@2024-01-01", 8),
        resource("Example.Shop/widgets@2025-01-01-preview", 8),
        resource("Example.Shop/widgets/parts@2024-01-01", 8),
        literal("Shell"),
        object("Shell", json!({ "kind": member(13, 1, "Its language."), "shell": member(0, 1, "Which one.") })),
        { "$type": "DiscriminatedObjectType", "name": "Script", "discriminator": "kind",
          "baseProperties": { "name": name }, "elements": { "Shell": to(14) } },
        resource("Example.Shop/scripts@2024-01-01", 15),
        { "$type": "ResourceFunctionType", "name": "listKeys", "resourceType": "Example.Shop/widgets",
          "apiVersion": "2024-01-01", "output": to(4) },
    ])
    .to_string()
}

const WIDGET: &str = "resource w 'Example.Shop/widgets@2024-01-01'";

const MODULE: &str = "@description('Who owns it.')
param owner string
@allowed(['dev', 'prod'])
param stage string = 'dev'

@description('Its address.')
output url string = '${owner}-${stage}'
";

const LIBRARY: &str = "@export()
type pet = {
  @description('What it is called.')
  name: string
  kind: 'cat' | 'dog'
  friend: pet?
}

@export()
@description('Says hello.')
func greet(who string, times int) string => '${who}${times}'

@export()
var region = 'eastus'
";
