//! Whether Terraform registers a namespace before something needs it.

use sinew_arm::has_holes;
use sinew_check::ProviderNeed;

use crate::Configuration;
use crate::configuration::{AZAPI_RESOURCE, Declared};
use crate::provider::{Registers, SKIP, same_subscription};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// The provider or resource of this address registers it in time.
    Registered(String),
    /// The resource of this address registers it, but perhaps too late.
    Unordered(String),
    /// What is registered hangs on an unknown value.
    Unknown,
    NotRegistered,
}

/// A [`Coverage`] with its reasons.
pub(super) enum Verdict<'a> {
    Registered(&'a Declared),
    /// azapi needs no `provider` block.
    ByAzapi,
    Unordered(&'a Declared),
    /// This field is unknown.
    Unknown(&'a Declared, &'static str),
    NotRegistered(Option<Doubt>),
}

impl From<&Verdict<'_>> for Coverage {
    fn from(verdict: &Verdict<'_>) -> Self {
        match verdict {
            Verdict::Registered(by) => Self::Registered(by.address.clone()),
            Verdict::ByAzapi => Self::Registered("provider.azapi".to_owned()),
            Verdict::Unordered(by) => Self::Unordered(by.address.clone()),
            Verdict::Unknown(..) => Self::Unknown,
            Verdict::NotRegistered(_) => Self::NotRegistered,
        }
    }
}

/// Why a namespace may be registered although nothing is seen to register it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    OtherSubscription,
    Misspelt,
    OlderVersion,
    Unread,
    NoProvider,
}

impl Doubt {
    pub(super) fn text(self) -> &'static str {
        match self {
            Self::OtherSubscription => {
                "another provider registers it, if its subscription is the same"
            }
            Self::Misspelt => "it is listed in another letter case, which azurerm passes over",
            Self::OlderVersion => "an older azurerm would register it, and no lock file says which",
            Self::Unread => "a part of the configuration that is not read may register it",
            Self::NoProvider => "the configuration that supplies the provider may register it",
        }
    }

    /// Whether a registration resource may be behind it, which a fix would then make fail.
    pub(super) fn forbids_fix(self) -> bool {
        matches!(self, Self::OtherSubscription | Self::Unread)
    }
}

impl Configuration {
    pub(super) fn verdict<'a>(&'a self, user: &Declared, need: &ProviderNeed) -> Verdict<'a> {
        if user.kind == AZAPI_RESOURCE && need.hidden.is_none() {
            let provider = user.provider.map(|index| &self.providers[index]);
            match provider.map(|provider| (provider, provider.skips_registration())) {
                None | Some((_, Some(false))) => return Verdict::ByAzapi,
                Some((provider, None)) => return Verdict::Unknown(provider, SKIP),
                Some((_, Some(true))) => {}
            }
        }
        let providers = self.azurerm().map(|it| (it, self.provider_verdict(it, need)));
        let resources =
            self.registrations.iter().map(|at| &self.resources[*at]).map(|it| {
                (it, resource_verdict(it, self.graph.waits_for(&user.node, &it.node), need))
            });
        let verdicts = providers.chain(resources).filter_map(|(declared, verdict)| {
            match (self.is_for(declared, need), verdict?) {
                (Some(true), verdict) => Some(verdict),
                (None, Verdict::Registered(_) | Verdict::Unknown(..)) => {
                    Some(Verdict::NotRegistered(Some(Doubt::OtherSubscription)))
                }
                _ => None,
            }
        });
        let best = verdicts.min_by_key(|verdict| match verdict {
            Verdict::Registered(_) | Verdict::ByAzapi => 0,
            Verdict::Unknown(..) => 1,
            Verdict::Unordered(_) => 2,
            Verdict::NotRegistered(_) => 3,
        });
        best.unwrap_or_else(|| Verdict::NotRegistered(self.blind_spot(user)))
    }

    pub(super) fn azurerm(&self) -> impl Iterator<Item = &Declared> {
        self.providers.iter().filter(|provider| provider.kind == "azurerm")
    }

    /// Whether a provider or a registration is for the subscription that has the need.
    pub(super) fn is_for(&self, declared: &Declared, need: &ProviderNeed) -> Option<bool> {
        let (own, assumed) = (self.subscription_of(declared), &self.target.subscription);
        same_subscription(&own, need.subscription.as_deref()?, assumed)
    }

    fn provider_verdict<'a>(
        &self,
        provider: &'a Declared,
        need: &ProviderNeed,
    ) -> Option<Verdict<'a>> {
        let by = |version| provider.registers(&need.namespace, version);
        let doubt = match (by(self.versions.newest), by(self.versions.oldest)) {
            (Registers::Yes(_), _) => return Some(Verdict::Registered(provider)),
            (Registers::Unknown(field), _) => return Some(Verdict::Unknown(provider, field)),
            (Registers::Misspelt, _) => Doubt::Misspelt,
            (_, Registers::Yes(_)) => Doubt::OlderVersion,
            (Registers::No, _) => return None,
        };
        Some(Verdict::NotRegistered(Some(doubt)))
    }

    fn blind_spot(&self, user: &Declared) -> Option<Doubt> {
        if self.has_unread_parts || self.graph.waits_for_opaque(&user.node) {
            return Some(Doubt::Unread);
        }
        user.provider.is_none().then_some(Doubt::NoProvider)
    }
}

fn resource_verdict<'a>(
    registration: &'a Declared,
    is_awaited: bool,
    need: &ProviderNeed,
) -> Option<Verdict<'a>> {
    let name = registration.text("name")?;
    match (name.eq_ignore_ascii_case(&need.namespace), is_awaited) {
        (true, true) => Some(Verdict::Registered(registration)),
        (true, false) => Some(Verdict::Unordered(registration)),
        (false, _) => has_holes(&name).then_some(Verdict::Unknown(registration, "name")),
    }
}
