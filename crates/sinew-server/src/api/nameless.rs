//! Settings whose path ends in their kind, such as a component's `currentbillingfeatures`. Each is
//! stored as the `properties` of a child named `default`.

use hyper::Method;
use sinew_arm::{ResourceId, object};
use sinew_cloud::Request;

use super::{Api, accepted, shown};
use crate::call::Call;
use crate::reply::{Answer, Reply};

impl Api {
    pub(super) fn nameless(&mut self, call: &Call, id: &ResourceId) -> Answer {
        self.require(id)?;
        let api_version = call.api_version()?;
        let request = Request::direct(id, &api_version);
        if call.method() == Method::PUT {
            let sent = object! { "properties" => call.json()? };
            accepted(self.change(|api| api.cloud.put(request, &sent)))?;
        }
        let whole = accepted(self.cloud.get(request))?;
        let mut settings =
            whole.at("properties").as_object().map(shown::object).unwrap_or_default();
        settings.remove("provisioningState");
        Ok(Reply::ok(settings))
    }
}
