//! The examples that a row spells out by itself.

use serde_json::{Value, json};
use sinew_arm::TypeName;
use sinew_catalog::kinds::{Race, Via};
use sinew_cloud::{NeedKind, Presence};
use sinew_facts::source::Row;

use super::given;
use super::scene::{Scene, group, mention, place, sample};

/// Each trial says whether the row is broken, in its refused form or in its accepted one.
type Trial = fn(&mut Scene<'_>, &Row, &str, bool) -> Result<bool, String>;

pub(super) fn run(row: &Row, own: &TypeName, path: &str) -> Result<(), String> {
    let trial: Trial = match row.kind.as_str() {
        "link" if !row.keys.contains_key("members") => link,
        "race" => race,
        "limit" => limit,
        "omission" if !row.keys.contains_key("kept") => omission,
        "alias" => alias,
        "leftover" => leftover,
        _ => return Ok(()),
    };
    let is_broken =
        |is_refused| trial(&mut Scene::new(row, own, given(row))?, row, path, is_refused);
    match [is_broken(true)?, is_broken(false)?] {
        [true, false] => Ok(()),
        [false, _] => Err("nothing breaks it; a `when` needs a `given` that meets it".into()),
        [_, true] => Err("a harmless write breaks it".into()),
    }
}

fn text<'a>(row: &'a Row, key: &str) -> &'a str {
    row.keys.get(key).and_then(Value::as_str).unwrap_or_default()
}

fn with(body: &Value, path: &str, value: &str) -> Value {
    let mut body = body.clone();
    place(&mut body, path, &value.into());
    body
}

fn link(scene: &mut Scene<'_>, row: &Row, path: &str, is_missing: bool) -> Result<bool, String> {
    let mut body = scene.body.clone();
    match path {
        "id" => {
            let mut around = scene.id.and_parents();
            scene.target = around
                .find(|it| it.is_type(scene.target.resource_type()))
                .ok_or("it lies in no target")?;
        }
        _ if row.keys.contains_key("in_keys") => place(&mut body, path, &json!({ "$target": {} })),
        _ => body = with(&body, path, &mention(row, &scene.target)),
    }
    if !is_missing {
        scene.plant(&scene.target.clone(), &json!({}));
    }
    if let Some(parent) = scene.target.parent().filter(|_| row.keys.contains_key("under")) {
        body = with(&body, text(row, "under"), parent.as_str());
    }
    let needs = scene.put(&scene.id.clone(), &body).needs;
    let mut unmet = needs.iter().filter(|need| need.presence != Presence::Stored);
    Ok(unmet.any(|need| matches!(need.kind, NeedKind::Link(link) if link.id == row.id())))
}

/// Whether two resources of the type keep one resource busy. Two in different groups never do.
fn race(scene: &mut Scene<'_>, row: &Row, _: &str, are_neighbours: bool) -> Result<bool, String> {
    let own = scene.id.resource_type().clone();
    let mut races = sinew_catalog::of(&own).rows::<Race>().iter();
    let fact = races.find(|fact| fact.id == row.id()).ok_or("it is not in the pack")?;
    let (_, via) = fact.ways_of(&own).next().ok_or("the type takes no part")?;
    let far = sinew_arm::ResourceId::resource_group("11111111-0000-0000-0000-000000000000", "far");
    let mut busy = Vec::new();
    for scope in [group(), if are_neighbours { group() } else { far }] {
        let shared =
            sample(&scope, fact.over.first().map_or("Example.Things/things", |it| it), "parent")?;
        let extends = *via == Via::Scope && !fact.over.is_empty() && own.parent().is_none();
        let id = sample(if extends { &shared } else { &scope }, &own, "example")?;
        let mut body = scene.body.clone();
        match via {
            Via::Link(path) => body = with(&body, path, shared.as_str()),
            Via::ParentsLink(path) => {
                scene.plant(
                    &id.parent().ok_or("it has no parent")?,
                    &with(&json!({}), path, shared.as_str()),
                );
            }
            // It takes a third resource, which a scenario has to give.
            Via::Users => return Ok(are_neighbours),
            _ => {}
        }
        let locks = scene.put(&id, &body).locks;
        busy.push(locks.into_iter().find(|lock| lock.clash == fact).map(|lock| lock.id));
    }
    Ok(busy[0].is_some() && busy[0] == busy[1])
}

fn limit(scene: &mut Scene<'_>, row: &Row, _: &str, is_over: bool) -> Result<bool, String> {
    let (id, body) = (scene.id.clone(), scene.body.clone());
    for number in u64::from(!is_over)..row.keys["max"].as_u64().unwrap_or_default() {
        scene.plant(&id.renamed(&format!("sibling{number}")), &body);
    }
    scene.breaks()
}

fn omission(scene: &mut Scene<'_>, _: &Row, path: &str, omits: bool) -> Result<bool, String> {
    let (id, stated) = (scene.id.clone(), with(&scene.body, path, "$target"));
    scene.plant(&id, &stated);
    Ok(scene.reports(&id, &if omits { scene.body.clone() } else { stated }))
}

fn alias(scene: &mut Scene<'_>, row: &Row, path: &str, omits: bool) -> Result<bool, String> {
    let (child, empty) = (scene.id.renamed(text(row, "name")), json!({}));
    let parent = child.parent().ok_or("it has no parent")?;
    scene.plant(&parent, &empty);
    scene.plant(&child, &with(&empty, text(row, "from"), "set"));
    Ok(scene.reports(&parent, &if omits { empty } else { with(&empty, path, "set") }))
}

fn leftover(scene: &mut Scene<'_>, row: &Row, _: &str, is_namesake: bool) -> Result<bool, String> {
    let name = if is_namesake { scene.id.name() } else { "another" };
    scene.plant(&sample(&group(), text(row, "listed_as"), name)?, &json!({}));
    scene.breaks()
}
