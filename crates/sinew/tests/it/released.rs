//! What commit be706d2 stored, in `fixtures/version-1`.

use crate::project::Project;

/// It has installed one type, `Example.Shop/widgets@2024-01-01`, with a `name` and a `sku.size`.
pub(crate) fn project_with_first_pack() -> Project {
    let project = Project::with(&[]);
    project.write(".cache/types/azure.pack", include_bytes!("../fixtures/version-1/azure.pack"));
    project
}

#[test]
fn a_pack_of_the_first_release_serves_a_build() {
    let project = project_with_first_pack();
    project.write(
        "main.bicep",
        "resource w 'example.shop/WIDGETS@2024-01-01' = { name: 'w', sku: { size: 1 } }\n",
    );
    let built = project.sinew("build main.bicep --stdout").exits(0).says("BCP036");
    assert_eq!(built.json()["resources"][0]["type"], "Example.Shop/widgets");
}
