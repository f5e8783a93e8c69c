//! The `$filter` of a list: `field eq 'value'`, joined by `and`.

use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::regions;
use sinew_cloud::body;

use crate::call::Call;
use crate::reply::{Refusal, codes};

#[derive(Default)]
pub(super) struct Filter {
    name: Option<String>,
    resource_type: Option<String>,
    group: Option<String>,
    location: Option<String>,
    state: Option<String>,
    tag_name: Option<String>,
    tag_value: Option<String>,
    role_name: Option<String>,
    role_type: Option<String>,
}

impl Filter {
    /// A filter that is not understood is refused, since ignoring it would list too much.
    pub(super) fn of(call: &Call) -> Result<Self, Refusal> {
        let Some(text) = call.query("$filter") else { return Ok(Self::default()) };
        Self::parse(&text).ok_or_else(|| {
            let message = format!(
                "sinew serve cannot apply the filter \"{text}\". It compares name, resourceType, \
                 resourceGroup, location, provisioningState, tagName, tagValue, roleName and type \
                 with `eq`, and joins comparisons with `and`."
            );
            Refusal::new(codes::BAD_REQUEST, message)
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let mut filter = Self::default();
        let mut pieces = text.split('\'').peekable();
        let mut is_first = true;
        loop {
            let words = pieces.next()?.to_lowercase();
            let field = match (words.split_whitespace().collect::<Vec<_>>().as_slice(), is_first) {
                ([], _) if pieces.peek().is_none() => return Some(filter),
                ([field, "eq"], true) | (["and", field, "eq"], false) => filter.field(field)?,
                _ => return None,
            };
            let mut value = pieces.next()?.to_owned();
            // Two quotes in a row stand for one.
            while pieces.peek() == Some(&"") && pieces.clone().nth(1).is_some() {
                value.extend(["'", pieces.nth(1)?]);
            }
            *field = Some(value);
            is_first = false;
        }
    }

    fn field(&mut self, name: &str) -> Option<&mut Option<String>> {
        Some(match name {
            "name" => &mut self.name,
            "resourcetype" => &mut self.resource_type,
            "resourcegroup" => &mut self.group,
            "location" => &mut self.location,
            "provisioningstate" => &mut self.state,
            "tagname" => &mut self.tag_name,
            "tagvalue" => &mut self.tag_value,
            "rolename" => &mut self.role_name,
            "type" => &mut self.role_type,
            _ => return None,
        })
    }

    /// As much of [`Self::admits`] as the id settles.
    pub(super) fn admits_id(&self, id: &ResourceId) -> bool {
        agrees(&self.group, id.resource_group_name())
            && agrees(&self.resource_type, Some(id.resource_type()))
            && agrees(&self.name, Some(&id.full_name()))
    }

    pub(super) fn admits(&self, id: &ResourceId, view: &Object) -> bool {
        let location = body::string(view, "location").map(regions::plain);
        let mut tags =
            view.get("tags").and_then(Value::as_object).into_iter().flat_map(Object::iter);
        let has_tag = (self.tag_name.is_none() && self.tag_value.is_none())
            || tags.any(|(name, value)| {
                agrees(&self.tag_name, Some(name)) && agrees(&self.tag_value, value.as_str())
            });
        self.admits_id(id)
            && has_tag
            && agrees(&self.role_name, body::string(view, "properties.roleName"))
            && agrees(&self.role_type, body::string(view, "properties.type"))
            && agrees(&self.location.as_deref().map(regions::plain), location.as_deref())
            && agrees(&self.state, body::string(view, "properties.provisioningState"))
    }
}

fn agrees(wanted: &Option<String>, found: Option<&str>) -> bool {
    let wanted = wanted.as_deref();
    wanted.is_none_or(|wanted| {
        found.is_some_and(|found| found.to_lowercase() == wanted.to_lowercase())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_is_only_text() {
        let filter =
            Filter::parse("tagName eq 'a and b' AND tagValue eq 'it''s' and name eq ''").unwrap();
        let fields = [filter.tag_name, filter.tag_value, filter.name].map(Option::unwrap);
        assert_eq!(fields, ["a and b", "it's", ""]);
    }

    #[test]
    fn what_is_not_understood_is_refused() {
        for text in ["name ne 'a'", "name eq 'a' or name eq 'b'", "name eq 'a", "size eq '1'", "x"]
        {
            assert!(Filter::parse(text).is_none(), "{text}");
        }
    }
}
