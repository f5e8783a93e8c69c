//! Builds a file's [`Model`]: resolves its names, orders its declarations, and reads the extensions
//! and files that it asks for. Types come later.

mod cycles;
mod declare;
mod extensions;
mod load;
mod names;
mod overrides;
mod resources;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sinew_syntax::{DeclId, Tree};

use crate::context::Context;
use crate::model::{Link, Model};

pub(crate) fn bind(
    tree: Arc<Tree>,
    links: FxHashMap<DeclId, Link>,
    context: &mut Context,
) -> Model {
    let mut model = Model::new(tree, links, &**context.host);
    extensions::resolve(&mut model, context);
    let globals = declare::globals(&mut model, context);
    names::resolve(&mut model, &globals, context);
    cycles::find(&mut model, context);
    resources::describe(&mut model, context);
    model.loaded = load::all(&model, context);
    model.overrides = overrides::read(&model, context);
    report_broken_files(&model, context);
    model
}

fn report_broken_files(model: &Model, context: &mut Context) {
    for &decl in &model.tree.top_level {
        let (Some(file), Some(path)) = (model.linked_file(decl), model.tree[decl].path()) else {
            continue;
        };
        if !file.is_ok() {
            let code = if file.model.is_some() { "BCP104" } else { "BCP188" };
            let message = "the file at this path has errors";
            context.report(model.error(code, model.tree[path].span, message));
        }
    }
}
