//! The client against answers that `sinew serve` never gives.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]
#![allow(clippy::disallowed_methods, reason = "a mock needs the clock")]

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use sinew_arm::{ResourceId, object};
use sinew_azure::{Client, Ending, Submission, Surveyor};
use sinew_http::{Credential, Http, Proof};
use sinew_probe::mock::{Answer, Mock, Request, answer};
use sinew_state::Query;

/// A Resource Manager that signs anyone in. `respond` is told how many requests it has had.
fn endpoint(respond: impl Fn(&Request, usize) -> Answer + Send + 'static) -> (Mock, Client) {
    let (requests, tokens) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let mock = Mock::start(move |request| match request.path.ends_with("/token") {
        true => {
            let number = tokens.fetch_add(1, Ordering::Relaxed);
            answer(200, format!(r#"{{"access_token": "token-{number}", "expires_in": "3600"}}"#))
        }
        false => respond(request, requests.fetch_add(1, Ordering::Relaxed)),
    });
    let url = format!("http://{}", mock.address);
    let credential = Credential::Application {
        authority: url.clone(),
        tenant: "t".into(),
        client: "c".into(),
        proof: Proof::Secret("a&b=c".into()),
    };
    (mock, Client::new(Http::default(), &url, credential, &url))
}

fn vnet(name: &str) -> ResourceId {
    ResourceId::resource_group("s", "g")
        .resource("Microsoft.Network/virtualNetworks", name)
        .unwrap()
}

fn error(status: u16, code: &str) -> Answer {
    answer(status, format!(r#"{{"error": {{"code": "{code}"}}}}"#)).header("Retry-After", "0")
}

fn submission() -> Submission {
    let id = ResourceId::resource_group("s", "g").resource("Microsoft.Resources/deployments", "d");
    let (template, parameters) = (object! {}, object! {});
    Submission {
        id: id.unwrap(),
        location: None,
        template,
        parameters,
        is_complete: false,
        stack: None,
    }
}

fn state(name: &str, correlation: &str) -> Answer {
    answer(
        200,
        format!("{{properties: {{provisioningState: '{name}', correlationId: '{correlation}'}}}}"),
    )
}

#[test]
fn only_azures_own_word_means_absent() {
    let read = |reply: fn() -> Answer| endpoint(move |_, _| reply()).1.read(&vnet("hub"), "v");
    assert_eq!(read(|| error(404, "ResourceNotFound")).unwrap(), None);
    for reply in [
        || answer(404, "<h1>Blocked by your proxy</h1>"),
        || answer(200, "<h1>Please sign in</h1>"),
        || error(404, "SubscriptionNotFound"),
        || error(403, "AuthorizationFailed"),
        || error(429, "TooManyRequests"),
        || error(503, "ServerBusy"),
    ] {
        assert!(read(reply).is_err());
    }
}

#[test]
fn names_and_secrets_stay_in_their_place() {
    let (mock, client) = endpoint(|_, _| answer(200, "{}"));
    client.read(&vnet("a b?c#é"), "1&x=2").unwrap();
    assert!(mock.seen().contains("/a%20b%3Fc%23%C3%A9?api-version=1%26x%3D2 "), "{}", mock.seen());
    assert!(mock.seen().contains("client_secret=a%26b%3Dc&"));
}

#[test]
fn a_token_is_reused_until_it_is_refused() {
    let (mock, client) =
        endpoint(|request, number| match request.text.contains("token-0") && number > 1 {
            true => error(401, "ExpiredAuthenticationToken"),
            false => answer(200, "{}"),
        });
    (0..4).for_each(|_| assert!(client.read(&vnet("hub"), "v").unwrap().is_some()));
    assert_eq!(mock.seen().matches("/token ").count(), 2);
}

#[test]
fn no_link_leads_the_token_to_another_server() {
    let other = Mock::start(|_| answer(200, "{}"));
    let address = other.address.clone();
    let (_, client) = endpoint(move |request, _| {
        let link = format!("http://{address}/next");
        match request.text.split(' ').next().unwrap() {
            "PUT" => answer(201, "{}").header("Azure-AsyncOperation", &link),
            "DELETE" => answer(202, "")
                .header("Location", &format!("http://{}@{address}/", request.own_address)),
            _ if request.path.ends_with("/hub") => answer(302, "").header("Location", &link),
            _ if request.path.ends_with("/d") => state("Succeeded", "1"),
            _ => answer(200, format!("{{value: [], nextLink: '{link}'}}")),
        }
    });
    let listing = Surveyor::new(&client).unwrap().read(vec![Query::of(vnet("hub"))]);
    assert!(listing.unwrap_err().to_string().contains("where no token is sent"));
    assert!(client.read(&vnet("hub"), "v").is_err());
    assert!(client.delete(&vnet("hub"), "v").is_err());
    let submission = submission();
    let ending = client.submit(&submission, None).unwrap().follow(&mut drop);
    assert!(matches!(ending, Ok(Ending::Succeeded)));
    assert_eq!(other.seen(), "");
}

#[test]
fn a_list_that_goes_round_is_refused() {
    let (_, client) = endpoint(|request, _| {
        answer(200, format!("{{value: [], nextLink: 'http://{}/again'}}", request.own_address))
    });
    let listing = Surveyor::new(&client).unwrap().read(vec![Query::of(vnet("hub"))]);
    assert!(listing.unwrap_err().to_string().contains("without end"));
}

#[test]
fn a_deployment_whose_answer_is_lost_is_sent_again_only_if_it_did_not_start() {
    for (correlation, puts) in [("new", 1), ("old", 2)] {
        let (mock, client) = endpoint(move |request, number| match number {
            0 => error(504, "GatewayTimeout"),
            _ if request.text.starts_with("PUT") => answer(201, "{}"),
            _ => state("Succeeded", correlation),
        });
        client.submit(&submission(), Some(&"old".into())).unwrap();
        assert_eq!(mock.seen().matches("PUT /").count(), puts);
    }
}

#[test]
fn a_change_shows_in_the_etag_or_else_in_the_properties() {
    for (then, now, changes) in [
        ("{etag: 'a'}", "{etag: 'a'}", 0),
        ("{etag: 'a'}", "{etag: 'b'}", 1),
        ("{properties: {list: [1]}}", "{properties: {list: [1]}}", 0),
        ("{properties: {list: [1]}}", "{properties: {list: [1, 2]}}", 1),
        ("", "{etag: 'a'}", 1),
    ] {
        let (_, client) = endpoint(move |_, number| match ["{value: []}", then, now][number] {
            "" => error(404, "ResourceNotFound"),
            body => answer(200, body),
        });
        let (mut surveyor, queries) =
            (Surveyor::new(&client).unwrap(), vec![Query::of(vnet("hub"))]);
        surveyor.read(queries.clone()).unwrap();
        assert_eq!(surveyor.changed(&queries).unwrap().len(), changes, "{then} {now}");
    }
}

#[test]
fn a_deployment_that_is_in_its_own_way_after_a_lost_answer_is_followed() {
    let (mock, client) = endpoint(|_, number| match number {
        0 => error(504, "GatewayTimeout"),
        1 => error(404, "DeploymentNotFound"),
        2 => error(409, "DeploymentActive"),
        _ => state("Succeeded", "new"),
    });
    let submission = submission();
    let ending = client.submit(&submission, None).unwrap().follow(&mut drop);
    assert!(matches!(ending, Ok(Ending::Succeeded)));
    assert_eq!(mock.seen().matches("PUT /").count(), 2);
}

#[test]
fn the_outputs_are_never_those_of_the_run_before() {
    let (_, client) = endpoint(|_, number| {
        let run = if number < 3 { "old" } else { "new" };
        let properties = format!("provisioningState: 'Succeeded', correlationId: '{run}'");
        answer(200, format!("{{properties: {{{properties}, outputs: {{{run}: {{}}}}}}}}"))
            .header("Retry-After", "0")
    });
    let submission = submission();
    let running = client.submit(&submission, Some(&"old".into())).unwrap();
    assert!(running.outputs().unwrap().contains("new"));
}

/// Like a server that throttles, it refuses a poll that comes sooner than it asked for.
#[test]
fn the_first_poll_waits_as_long_as_it_was_asked_to() {
    let accepted = OnceLock::new();
    let (_, client) = endpoint(move |request, _| match accepted.set(Instant::now()) {
        Ok(()) => answer(201, "{}")
            .header("Azure-AsyncOperation", &format!("http://{}/status", request.own_address))
            .header("Retry-After", "1"),
        Err(now) if now < *accepted.wait() + Duration::from_secs(1) => error(400, "TooSoon"),
        Err(_) => answer(200, "{status: 'Succeeded'}"),
    });
    let submission = submission();
    let ending = client.submit(&submission, None).unwrap().follow(&mut drop);
    assert!(matches!(ending, Ok(Ending::Succeeded)), "{ending:?}");
}

#[test]
fn a_validation_fails_wherever_its_error_is() {
    const FAULTY: &str = "{error: {code: 'InvalidTemplate'}}";
    let validate = |first: &'static str, status: &'static str, result: &'static str| {
        let (_, client) = endpoint(move |request, _| match request.path.as_str() {
            "/status" => answer(200, status),
            "/result" => answer(200, result),
            _ => answer(if first.is_empty() { 202 } else { 200 }, first)
                .header("Azure-AsyncOperation", &format!("http://{}/status", request.own_address))
                .header("Location", &format!("http://{}/result", request.own_address)),
        });
        match client.validate(&submission()).unwrap() {
            Ending::Failed(why) => why.code,
            other => format!("{other:?}"),
        }
    };
    let done = "{status: 'Succeeded', error: {}}";
    assert_eq!(validate("", done, "{}"), "Succeeded");
    for (first, status, result) in [
        (FAULTY, done, "{}"),
        ("", FAULTY, "{}"),
        ("", "{status: 'Succeeded', error: {code: 'InvalidTemplate'}}", "{}"),
        ("", done, FAULTY),
    ] {
        assert_eq!(validate(first, status, result), "InvalidTemplate");
    }
    assert!(endpoint(|_, _| answer(202, "")).1.validate(&submission()).is_err());
}
