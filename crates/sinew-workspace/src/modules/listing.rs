//! The registry modules that the cache holds.

use std::cmp::Reverse;

use ignore::WalkBuilder;

use crate::BicepConfig;

/// Each as a file under this configuration can write it, with the newest versions first.
pub fn cached_references(config: &BicepConfig) -> Vec<String> {
    let root = config.module_cache().join("br");
    let folders =
        WalkBuilder::new(&root).standard_filters(false).max_depth(Some(3)).build().flatten();
    let tagged = folders.filter(|it| it.path().join("main.json").is_file()).filter_map(|folder| {
        let mut steps = folder.path().strip_prefix(&root).ok()?.iter().map(|it| it.to_str());
        let (registry, repository) = (steps.next()??.replace('$', ":"), steps.next()??);
        let (tag, _capitals) = steps.next()??.split_once('$')?;
        Some((format!("{registry}/{}", repository.replace('$', "/")), tag.to_owned()))
    });
    let mut modules = Vec::from_iter(tagged);
    modules.sort_by_cached_key(|(path, tag)| {
        (path.clone(), Reverse(Vec::from_iter(tag.split('.').map(|it| it.parse::<u64>().ok()))))
    });
    let aliases =
        config.setting("moduleAliases.br").as_object().into_iter().flat_map(|it| it.keys());
    let aliased =
        aliases.filter_map(|it| Some((format!("br/{it}:"), config.registry_alias(it).ok()?)));
    let spell = |(start, prefix): (String, String)| {
        let under =
            modules.iter().filter_map(|(path, tag)| Some((path.strip_prefix(&prefix)?, tag)));
        Vec::from_iter(under.map(|(rest, tag)| format!("{start}{rest}:{tag}")))
    };
    aliased.chain([("br:".into(), String::new())]).flat_map(spell).collect()
}
