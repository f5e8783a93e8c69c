//! Azure's answers, each beside what the model held of that resource at that moment.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::collections::{self, Form};
use sinew_catalog::types;
use sinew_cloud::{Cloud, Presence, body};

use crate::recordings::{self, Line};

pub(super) struct Sample {
    pub recording: usize,
    pub id: ResourceId,
    pub version: String,
    pub written: Object,
    pub shown: Object,
    pub parent: Object,
    pub region: Option<String>,
    /// The request, if this is the answer to a PUT.
    pub put: Option<Object>,
    /// Whether no write came before that one.
    pub is_first: bool,
    /// The answer before this one.
    pub earlier: Option<Object>,
    /// The names that the recording gives its resources, in lower case.
    pub names: Rc<BTreeSet<String>>,
}

/// With the address of each recording.
pub(super) fn in_folder(folder: &Path) -> Result<(Vec<Sample>, Vec<String>)> {
    let (mut samples, mut sources) = (Vec::new(), Vec::new());
    let addresses = recordings::addresses(folder)?;
    for (recording, file) in recordings::files(folder)?.into_iter().enumerate() {
        let lines = recordings::lines(&file)?;
        let names = Rc::new(names(&lines));
        let mut server = recordings::server();
        let (mut made_up, mut written, mut shown) =
            (HashSet::new(), HashSet::new(), HashMap::new());
        for line in lines.iter().filter(|line| line.refused.is_none()) {
            let is_taken = line.send_to(&mut server).is_some_and(|status| status < 400);
            let Some(id) = line.id() else { continue };
            // What a fixture really sent is not known, nor what a refused write would have stored.
            if line.is_made_up || (!is_taken && line.method != "GET") {
                made_up.insert(id.clone());
            }
            let is_first = line.method != "GET" && written.insert(id.clone());
            if line.method == "DELETE" {
                written.remove(&id);
                shown.remove(&id);
                continue;
            }
            let Some(answer) = line.response.as_object() else { continue };
            let earlier = shown.insert(id.clone(), answer.clone());
            if is_taken && !made_up.contains(&id) && is_comparable(server.cloud(), &id) {
                let put = line.request.as_object().filter(|_| line.method == "PUT").cloned();
                let sample = Sample::new(server.cloud(), id, answer, line, (recording, &names));
                let sample = Sample { put, is_first, earlier, ..sample };
                samples.extend(sample.members(server.cloud(), line));
                samples.push(sample);
            }
        }
        sources.push(addresses.get(&file).cloned().unwrap_or_default());
    }
    Ok((samples, sources))
}

/// The server makes up a deployment's answer itself, and some children only write a list.
fn is_comparable(cloud: &Cloud, id: &ResourceId) -> bool {
    let is_there = cloud.presence(id) == Presence::Stored
        || types::is_born_with_parent(id.resource_type(), id.name());
    is_there
        && ![types::DEPLOYMENT, types::DEPLOYMENT_STACK].iter().any(|it| id.top_level().is_type(it))
        && !id.is_type(types::TAGS)
        && collections::list_writer(id.resource_type(), id.name()).is_none()
}

/// Shorter ones turn up in other words by chance.
fn names(lines: &[Line]) -> BTreeSet<String> {
    const MIN_LENGTH: usize = 6;
    let ids = lines.iter().filter(|line| line.method == "PUT").filter_map(Line::id);
    let chosen = ids.filter(|id| !types::is_born_with_parent(id.resource_type(), id.name()));
    chosen
        .map(|id| id.name().to_lowercase())
        .filter(|name| name.len() >= MIN_LENGTH && name != "default")
        .collect()
}

impl Sample {
    fn new(
        cloud: &Cloud,
        id: ResourceId,
        shown: &Object,
        line: &Line,
        (recording, names): (usize, &Rc<BTreeSet<String>>),
    ) -> Self {
        let mut around = std::iter::successors(Some(id.clone()), ResourceId::container);
        let region = |id| Some(body::string(&cloud.view(&id)?, "location")?.to_owned());
        Self {
            recording,
            version: line.version().to_owned(),
            written: cloud.written(&id),
            shown: shown.clone(),
            parent: id.parent().and_then(|it| cloud.view(&it)).unwrap_or_default(),
            region: around.find_map(region),
            put: None,
            is_first: false,
            earlier: None,
            names: Rc::clone(names),
            id,
        }
    }

    /// Those of its lists' members that are resources of a type of their own.
    fn members(&self, cloud: &Cloud, line: &Line) -> Vec<Self> {
        let mut members = Vec::new();
        for list in
            collections::of_parent(self.id.resource_type()).filter(|it| it.form != Form::Entries)
        {
            let items = body::value(&self.shown, &list.path).and_then(Value::as_array);
            for shown in items.into_iter().flatten().filter_map(Value::as_object) {
                let id = body::string(shown, &list.key).map(|name| self.id.child(&list.kind, name));
                let id = id.filter(|id| cloud.presence(id) == Presence::Stored);
                members.extend(
                    id.map(|id| Self::new(cloud, id, shown, line, (self.recording, &self.names))),
                );
            }
        }
        members
    }

    /// Whether it was restored or copied, and so has settings that no write shows.
    pub(super) fn is_derived(&self) -> bool {
        let modes = ["properties.createMode", "properties.resource.createMode"];
        let mut modes = modes.iter().filter_map(|it| body::string(&self.written, it));
        modes.any(|mode| !["default", "create", "update"].contains(&mode.to_lowercase().as_str()))
    }

    /// An app's `config/web` and `config/logs` have nothing in common but their type.
    pub(super) fn fixed_name(&self) -> Option<String> {
        let name = self.id.name().to_lowercase();
        let is_telling = !["default", "current"].contains(&name.as_str());
        (is_telling && types::is_born_with_parent(self.id.resource_type(), &name)).then_some(name)
    }
}

/// The items of a list that was sent, each with the one that is shown for it.
pub(super) fn pairs<'a>(sent: &'a [Value], shown: &'a [Value]) -> Vec<(&'a Value, &'a Value)> {
    let name = |item: &'a Value| item.at("name").as_str();
    let counterpart = |(index, item): (usize, &'a Value)| match name(item) {
        Some(own) => {
            shown.iter().find(|it| name(it).is_some_and(|it| it.eq_ignore_ascii_case(own)))
        }
        None => shown.get(index).filter(|_| sent.len() == shown.len()),
    };
    sent.iter().enumerate().filter_map(|it| Some((it.1, counterpart(it)?))).collect()
}
