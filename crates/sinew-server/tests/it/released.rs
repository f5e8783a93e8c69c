//! `fixtures/version-1` is a folder that commit be706d2 wrote, with what that server answered.
//! Its keys were made for this test and open nothing else.

use std::fs::File;
use std::path::Path;

use flate2::read::GzDecoder;
use serde_json::Value;
use sinew_cloud::Registrations;
use sinew_probe::{Client, GROUP, network, nic};
use sinew_server::{Options, Server};

/// A later answer may have more properties, but no other list members.
#[track_caller]
fn assert_within(then: &Value, now: &Value, at: &str) {
    match (then, now) {
        (Value::Object(members), _) => {
            members
                .iter()
                .for_each(|(key, it)| assert_within(it, &now[key], &format!("{at}.{key}")));
        }
        (Value::Array(then), Value::Array(now)) => {
            assert_eq!(then.len(), now.len(), "{at}: {now:?}");
            then.iter().zip(now).for_each(|(then, now)| assert_within(then, now, at));
        }
        _ => assert_eq!(then, now, "{at}"),
    }
}

#[test]
fn a_folder_of_the_first_release_opens_whole_and_can_be_worked_on() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/version-1");
    let folder = tempfile::tempdir().unwrap();
    let mut database = GzDecoder::new(File::open(fixture.join("state.redb.gz")).unwrap());
    std::io::copy(&mut database, &mut File::create(folder.path().join("state.redb")).unwrap())
        .unwrap();
    std::fs::copy(fixture.join("ca.pem"), folder.path().join("ca.pem")).unwrap();
    // As it was started then.
    let registrations = Registrations::only(["Microsoft.Network"], true);
    let options = Options { dir: Some(folder.path().into()), registrations, ..Options::default() };
    let server = Server::start(options).unwrap();
    let client = Client::new(server.connection_file());

    let answers: Value =
        serde_json::from_reader(File::open(fixture.join("answers.json")).unwrap()).unwrap();
    for (path, then) in answers.as_object().unwrap() {
        assert_within(then, &client.get(path).is(200), path);
    }
    let authority = |folder: &Path| std::fs::read_to_string(folder.join("ca.pem")).unwrap();
    assert_eq!(authority(folder.path()), authority(&fixture));

    let store = format!("{GROUP}/providers/Microsoft.Storage/storageAccounts/stmill");
    client.delete(&store).fails(409, "ScopeLocked");
    client
        .delete(&network("virtualNetworks/hub/subnets/app"))
        .fails(400, "InUseSubnetCannotBeDeleted");
    let mut second = nic("app");
    second["location"] = "westeurope".into();
    let second = client.put(&network("networkInterfaces/second"), second).is(201);
    assert_eq!(
        second["properties"]["ipConfigurations"][0]["properties"]["privateIPAddress"],
        "10.0.1.5"
    );
    let blobs = &client.get(&store).is(200)["properties"]["primaryEndpoints"]["blob"];
    assert_eq!(blobs, "https://stmill.blob.core.windows.net/");
}
