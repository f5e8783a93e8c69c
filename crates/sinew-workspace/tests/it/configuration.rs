use sinew_source::Severity;

use sinew_workspace::{BicepConfigs, Disk, ParameterSource, Settings, SettingsError};
use std::sync::Arc;

use crate::folder_with;

#[test]
fn the_nearest_bicep_configuration_wins_whole() {
    let outer = r#"{ "cacheRootDirectory": "cache", // shared
                     "experimentalFeaturesEnabled": { "assertions": true, "off": false }, }"#;
    let folder =
        folder_with(&[("bicepconfig.json", outer), ("team/bicepconfig.json", "\u{feff}{}")]);
    let config =
        |file| BicepConfigs::new(Arc::new(Disk)).for_file(&folder.path().join(file)).unwrap();
    assert_eq!(config("a/b/main.bicep").module_cache(), folder.path().join("cache"));
    assert!(config("a/b/main.bicep").is_feature_enabled("assertions"));
    assert!(!config("a/b/main.bicep").is_feature_enabled("off"));
    assert!(config("team/main.bicep").module_cache().ends_with(".bicep"));
}

#[test]
fn a_broken_bicep_configuration_is_shown_at_its_line() {
    for (text, code) in
        [("{\n\"a\" 1}", "BCP271"), ("{\n\"moduleAliases\": {\"br\": []}}", "BCP273")]
    {
        let folder = folder_with(&[("bicepconfig.json", text)]);
        let error = BicepConfigs::new(Arc::new(Disk))
            .for_file(&folder.path().join("main.bicep"))
            .unwrap_err();
        assert_eq!((error.code.as_str(), error.location.start().line), (code, 2));
    }
}

#[test]
fn settings_are_relative_to_their_file() {
    let text = r#"
        exclude = ["legacy/", "**/*.test.bicep"]
        [rules]
        child-deleted = "off"
        [[stack]]
        name = "prod"
        [[stack.deployment]]
        path = "hub/main.bicep"
        parameters = ["prod.json", "tier=a=b"]
    "#;
    let folder = folder_with(&[("sinew.toml", text)]);
    let inside = |path| folder.path().join(path);
    let settings = Settings::load(&Settings::find(&inside("hub")).unwrap()).unwrap();
    let deployment = &settings.stacks[0].deployments[0];
    let assignment = ParameterSource::Assignment { name: "tier".into(), value: "a=b".into() };
    assert_eq!(deployment.path, inside("hub/main.bicep"));
    assert_eq!(deployment.parameters, [ParameterSource::File(inside("prod.json")), assignment]);
    assert_eq!(settings.severity("child-deleted", Severity::Error), None);
    assert!(settings.excludes(&inside("legacy/a/main.bicep")));
    assert!(settings.excludes(&inside("hub/main.test.bicep")));
    assert!(!settings.excludes(&inside("hub/legacy/main.bicep")));
}

#[test]
fn faulty_settings_are_shown_at_their_line() {
    for (text, message) in [
        ("\nregisterd = []", "unknown field `registerd`"),
        ("[scope]\ngroup = 'a'", "unknown field `group`"),
        ("[rules]\nnoisey = 'off'", "there is no rule 'noisey'"),
        ("[rules]\nchild-deleted = 'quiet'", "unknown variant `quiet`"),
        ("future = 1\nversion = 2", "only version 1"),
        ("\nexclude = ['[']", "unclosed"),
    ] {
        let folder = folder_with(&[("sinew.toml", text)]);
        let loaded = Settings::load(&folder.path().join("sinew.toml"));
        let Err(SettingsError::Invalid(fault)) = loaded else { panic!("accepted {text}") };
        assert!(fault.message.contains(message), "{}", fault.message);
        assert_eq!(fault.location.start().line, 2, "{text}");
    }
}

#[test]
fn a_bicep_configuration_lies_over_those_that_it_extends_and_the_defaults() {
    let base = r#"{ "cacheRootDirectory": "cache", "list": [1, 2], "kept": 1,
                    "moduleAliases": { "br": { "public": { "registry": "mirror.test" } } } }"#;
    let own = r#"{ "extends": "../base.json", "list": [3], "kept": null, "moduleAliases": {} }"#;
    let folder = folder_with(&[("base.json", base), ("app/bicepconfig.json", own)]);
    let config =
        BicepConfigs::new(Arc::new(Disk)).for_file(&folder.path().join("app/main.bicep")).unwrap();
    let shown = |setting| serde_json::to_string(config.setting(setting)).unwrap();
    assert_eq!([shown("list"), shown("kept")], ["[3]", "1"]);
    assert_eq!(
        shown("moduleAliases.br.public"),
        r#"{"registry":"mirror.test","modulePath":"bicep"}"#
    );
    assert_eq!(config.module_cache(), folder.path().join("cache"));
    assert!(config.fault("kept", String::new()).location.file.path().ends_with("base.json"));
}

#[test]
fn a_faulty_chain_of_bicep_configurations_is_refused() {
    for (base, code) in [
        (r#"{"extends": "./bicepconfig.json"}"#, "BCP454"),
        (r#"{"extends": "/base.json"}"#, "BCP453"),
        (r#"{"extends": "absent.json"}"#, "BCP272"),
        (r#"{"extends": ["other.json"]}"#, "BCP273"),
        (r#"{"moduleAliasesMock": 1}"#, "BCP273"),
        ("{", "BCP271"),
    ] {
        let folder = folder_with(&[
            ("bicepconfig.json", r#"{"extends": "base.json"}"#),
            ("base.json", base),
        ]);
        let configs = BicepConfigs::new(Arc::new(Disk));
        let error = configs.for_file(&folder.path().join("main.bicep")).unwrap_err();
        assert_eq!(error.code, code, "{base}");
        assert!(error.location.file.path().ends_with("base.json"), "{base}");
    }
}
