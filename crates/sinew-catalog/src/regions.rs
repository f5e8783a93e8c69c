//! The regions of the public cloud. Azure may have more: never take one for wrong because it is
//! not here.

/// As people spell them, which is how `az account list-locations` shows them.
const REGIONS: &str = "Australia Central, Australia Central 2, Australia East, \
    Australia Southeast, Austria East, Belgium Central, Brazil South, Brazil Southeast, \
    Canada Central, Canada East, Central India, Central US, Central US EUAP, Chile Central, \
    Denmark East, East Asia, East US, East US 2, East US 2 EUAP, France Central, France South, \
    Germany North, Germany West Central, Indonesia Central, Israel Central, Italy North, \
    Japan East, Japan West, Korea Central, Korea South, Malaysia West, Mexico Central, \
    New Zealand North, North Central US, North Europe, Norway East, Norway West, Poland Central, \
    Qatar Central, South Africa North, South Africa West, South Central US, South India, \
    Southeast Asia, Spain Central, Sweden Central, Switzerland North, Switzerland West, \
    UAE Central, UAE North, UK South, UK West, West Central US, West Europe, West India, West US, \
    West US 2, West US 3";

pub fn all() -> impl Iterator<Item = &'static str> {
    REGIONS.split(", ")
}

/// `westeurope`, for any spelling of it. Some have a word in brackets, such as `(stage)`.
pub fn plain(name: &str) -> String {
    name.to_lowercase().replace([' ', '(', ')'], "")
}

/// `West Europe`, for any spelling of it.
pub fn spelt_out(name: &str) -> Option<&'static str> {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|it| *it != b' ').map(|it| it.to_ascii_lowercase())
    }
    all().find(|region| letters(region).eq(letters(name)))
}
