//! What goes online, and when.

use serde_json::{Value, json};
use sinew_probe::mock::{Mock, answer};

use super::{Desk, WIDGET, editor_on, schemas};
use crate::extensions::archive;
use crate::project::{Project, SINEW};

const OFFER: &str = "window/showMessageRequest";

impl Desk {
    fn await_problems(&mut self, name: &str, is_reached: impl Fn(&[String]) -> bool) {
        while !is_reached(&self.problems(name)) {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }
}

fn offers(heard: &[Value]) -> Vec<&Value> {
    heard.iter().filter(|it| it["method"] == OFFER).collect()
}

#[test]
fn the_schemas_are_offered_once_and_fetched_only_when_accepted() {
    let packed = archive(&[("types/generated/shop/types.json", schemas().as_bytes())]);
    let mirror = Mock::start(move |_| answer(200, packed.clone()));
    let options = json!({ "schemasUrl": format!("http://{}/types.tar.gz", mirror.address) });
    let main =
        format!("{WIDGET} existing = {{ name: 'a' }}\noutput o string = w.properties.oops\n");
    let mut desk =
        Desk::on(Project::with(&[("main.bicep", &main), ("other.bicep", "")]), options.clone());
    ["main.bicep", "other.bicep"].into_iter().for_each(|name| desk.open(name));
    assert_eq!((desk.problems("main.bicep"), mirror.seen()), (vec![], String::new()));
    let [offer] = offers(&desk.heard)[..] else { panic!("{:?}", desk.heard) };
    let acceptance = json!({ "id": offer["id"], "result": offer["params"]["actions"][0] });

    let mut later = editor_on(&desk.project, SINEW, options);
    later.open("main.bicep");
    later.diagnostics("main.bicep");
    assert_eq!(offers(&later.heard).len(), 0);

    desk.send(acceptance);
    desk.await_problems("main.bicep", |found| found == ["BCP053: oops"]);
    later.save("main.bicep");
    assert_eq!(later.diagnostics("main.bicep")[0]["code"], "BCP053");
}

#[test]
fn modules_are_restored_on_opening_and_saving_unless_that_is_turned_off() {
    let registry = crate::publish::Store::default().serve();
    let reference = format!("br:{}/app:v1", registry.address);
    let main = format!("module m '{reference}' = {{}}\n");
    let project = Project::with(&[("app.bicep", super::MODULE), ("main.bicep", &main)]);
    project.sinew(&format!("publish app.bicep --target {reference}")).exits(0);
    let published = registry.seen();

    let mut desk = Desk::on(project, json!({ "restoreModules": false }));
    desk.open("main.bicep");
    desk.save("main.bicep");
    assert_eq!(desk.problems("main.bicep"), [format!("BCP190: '{reference}'")]);
    let settings = json!({ "settings": { "sinew": { "restoreModules": true } } });
    desk.notify("workspace/didChangeConfiguration", settings);
    desk.replace("main.bicep", ":v1", ":v");
    desk.replace("main.bicep", ":v", ":v1");
    assert_eq!((desk.problems("main.bicep").len(), registry.seen()), (1, published));

    desk.save("main.bicep");
    desk.await_problems("main.bicep", |found| found == ["BCP035: m"]);
    desk.replace("main.bicep", ":v1", ":v2");
    desk.save("main.bicep");
    desk.await_problems("main.bicep", |found| found[0].starts_with("BCP192"));
}
