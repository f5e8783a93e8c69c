//! Why something was left unchecked, and what would let it be checked.

/// In the order in which reports give them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GapCause {
    Errors,
    Limit,
    MissingModule,
    Link,
    TextTemplate,
    Unpaired,
    EnvironmentVariable,
    UnknownValue,
    SwitchedOff,
    Terraform,
    Extension,
    Policy,
}

impl GapCause {
    /// What JSON calls it.
    pub fn name(self) -> &'static str {
        self.words()[0]
    }

    pub fn summary(self) -> &'static str {
        self.words()[1]
    }

    /// What closes a gap of this cause.
    pub fn remedy(self) -> &'static str {
        self.words()[2]
    }

    fn words(self) -> [&'static str; 3] {
        match self {
            Self::Errors => [
                "errors",
                "an error stops the rehearsal short",
                "correct the error, even if the baseline or a rule level hides it",
            ],
            Self::Limit => [
                "limit",
                "one of sinew's own limits is reached",
                "split the deployment, or check its parts by themselves",
            ],
            Self::MissingModule => [
                "missing-module",
                "a module from a registry is not at hand",
                "`sinew restore` fetches it, given access to the registry",
            ],
            Self::Link => [
                "link",
                "a linked template is not a file of this repository",
                "keep a copy in the repository, and link to it with `relativePath`",
            ],
            Self::TextTemplate => {
                ["text-template", "a file is a text template", "render it, and check the result"]
            }
            Self::Unpaired => [
                "unpaired",
                "a parameter file has no template",
                "pair it in sinew.toml, or list it there under `exclude`",
            ],
            Self::EnvironmentVariable => {
                ["environment-variable", "an environment variable is not set", "set it"]
            }
            Self::UnknownValue => [
                "unknown-value",
                "what is deployed hangs on an unknown value",
                "give the parameters with -p or in sinew.toml, and what exists with --state",
            ],
            Self::SwitchedOff => [
                "switched-off",
                "nothing is deployed with these values",
                "check a template that declares resources, with values that switch them on",
            ],
            Self::Terraform => [
                "terraform",
                "a part of a Terraform configuration is not evaluated",
                "check what `terraform show -json` prints of a plan",
            ],
            Self::Extension => [
                "extension",
                "an extension deploys it",
                "nothing does yet, since the model holds only Azure Resource Manager",
            ],
            Self::Policy => [
                "policy",
                "a policy's definition is not at hand, or cannot be evaluated",
                "give Azure's built-in definitions with --policy-library, or use `sinew pull`",
            ],
        }
    }
}
