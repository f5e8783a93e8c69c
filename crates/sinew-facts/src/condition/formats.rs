//! Kinds of text that a pattern cannot well describe.

use std::net::IpAddr;
use std::sync::LazyLock;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use sinew_arm::{Part, ResourceId, Text, json};

use crate::Pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Guid,
    Id,
    Ip,
    Cidr,
    IpOrCidr,
    PublicIpOrCidr,
    Duration,
    Json,
}

/// .NET reads one with or without hyphens and braces.
static GUID: LazyLock<Option<Pattern>> = LazyLock::new(|| {
    Pattern::new(r"^ *\{?[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}\}? *$").ok()
});

impl Format {
    /// `None` if that hangs on what fills the holes.
    pub fn fits(self, text: &str) -> Option<bool> {
        let address = || range(text).map(|it| it.addr());
        Some(match self {
            Self::Guid => return GUID.as_ref()?.is_found_in(text),
            Self::Id => return is_id(text),
            _ if Text::new(text).has_holes() => return None,
            Self::Ip => text.parse::<IpAddr>().is_ok(),
            Self::Cidr => text.parse::<IpNet>().is_ok(),
            Self::IpOrCidr => address().is_some(),
            Self::PublicIpOrCidr => {
                address().is_some_and(|it| !matches!(it, IpAddr::V4(it) if it.is_private()))
            }
            Self::Duration => seconds(text).is_some(),
            Self::Json => json::parse(text).is_ok(),
        })
    }

    pub(super) fn described(self) -> &'static str {
        match self {
            Self::Guid => "a GUID",
            Self::Id => "a full resource id",
            Self::Ip => "an IP address",
            Self::Cidr => "a range such as 10.0.0.0/24",
            Self::IpOrCidr => "an IP address or a range",
            Self::PublicIpOrCidr => "a public IP address or range",
            Self::Duration => "an ISO 8601 duration such as PT5M",
            Self::Json => "JSON",
        }
    }
}

fn is_id(text: &str) -> Option<bool> {
    let has_holes = Text::new(text).has_holes();
    match Text::new(text).parts().next() {
        Some(Part::Known(start)) if start.starts_with('/') => {
            let is_whole = ResourceId::parse(text).is_ok();
            (is_whole || !has_holes).then_some(is_whole)
        }
        Some(hole @ Part::Hole(_)) if hole.form().is_none() => None,
        _ => Some(false),
    }
}

/// The length of an ISO 8601 duration. Azure's longest, of 29,227 years, is more than jiff holds.
pub fn seconds(duration: &str) -> Option<f64> {
    const DAY: f64 = 86_400.0;
    let sum = |mut text: &str, units: &[(char, f64)]| {
        let mut total = 0.0;
        for (unit, length) in units {
            if let Some((count, rest)) = text.split_once(*unit) {
                (total, text) = (total + count.parse::<f64>().ok()? * length, rest);
            }
        }
        text.is_empty().then_some(total)
    };
    let duration = duration.to_ascii_uppercase();
    let parts = duration.strip_prefix('P').filter(|it| it.contains(char::is_numeric))?;
    let (date, time) = parts.split_once('T').unwrap_or((parts, ""));
    let date = sum(date, &[('Y', 365.0 * DAY), ('M', 30.0 * DAY), ('W', 7.0 * DAY), ('D', DAY)])?;
    Some(date + sum(time, &[('H', 3_600.0), ('M', 60.0), ('S', 1.0)])?)
}

/// A prefix, or an address as the prefix that holds only itself.
pub(super) fn range(text: &str) -> Option<IpNet> {
    text.parse().ok().or_else(|| text.parse().ok().map(|address: IpAddr| address.into()))
}
