//! The errors that Azure is known to answer with. No other code is ever reported.

use sinew_facts::kinds::ErrorCode;
use sinew_facts::{Evidence, Fact};

/// A code that has a row, as each has that a fact or a constant here names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AzureError {
    pub code: &'static str,
}

impl AzureError {
    /// The one that a fact predicts.
    pub fn of<K>(fact: &'static Fact<K>) -> Option<Self> {
        fact.code.map(|code| Self { code })
    }

    pub fn all() -> impl Iterator<Item = Self> {
        crate::all::<ErrorCode>().filter_map(Self::of)
    }

    pub fn details(self) -> &'static Fact<ErrorCode> {
        crate::of(self.code).rows().first().expect("a test finds the row of each constant")
    }

    pub fn evidence(self) -> Evidence {
        Evidence { fact: None, ..self.details().evidence() }
    }
}

/// Those that the model's code raises itself.
macro_rules! errors {
    ($($name:ident = $code:literal;)*) => {
        $(pub const $name: AzureError = AzureError { code: $code };)*

        #[test]
        fn each_constant_has_a_row() {
            $(assert_eq!($name.details().code, Some($code));)*
        }
    };
}

errors! {
    SUBNET_IN_USE = "InUseSubnetCannotBeDeleted";
    SUBNET_UPDATE_IN_USE = "InUseSubnetCannotBeUpdated";
    PREFIX_IN_USE = "InUsePrefixCannotBeDeleted";
    MISSING_DELEGATION = "SubnetMissingRequiredDelegation";
    NSG_IN_USE = "InUseNetworkSecurityGroupCannotBeDeleted";
    ROUTE_TABLE_IN_USE = "InUseRouteTableCannotBeDeleted";
    PUBLIC_IP_IN_USE = "PublicIPAddressCannotBeDeleted";
    NIC_IN_USE = "NicInUse";
    BALANCER_IN_USE = "LoadBalancerInUseByVirtualMachineScaleSet";
    NSG_IN_USE_BY_SCALE_SET = "NetworkSecurityGroupInUseByVirtualMachineScaleSet";
    POOL_HAS_NICS = "ModificationOfNICIpConfigBackendPoolNotSupported";
    INTENT_POLICY = "ConflictWithNetworkIntentPolicy";
    UNSUITABLE_FOR_SQL = "VnetSubnetConflictWithIntendedPolicy";
    INVALID_REFERENCE = "InvalidResourceReference";
    WRONG_TYPE = "InvalidRequestFormat";
    RESOURCE_NOT_FOUND = "ResourceNotFound";
    PARENT_NOT_FOUND = "ParentResourceNotFound";
    GROUP_NOT_FOUND = "ResourceGroupNotFound";
    DISALLOWED_BY_POLICY = "RequestDisallowedByPolicy";
    DENIED_BY_STACK = "DenyAssignmentAuthorizationFailed";
    STACK_CANNOT_DELETE = "DeploymentStackDeleteResourcesFailed";
    INVALID_TEMPLATE = "InvalidTemplate";
    ANOTHER_OPERATION = "AnotherOperationInProgress";
    NOT_PROVISIONED = "ReferencedResourceNotProvisioned";
    RETRYABLE = "RetryableError";
    RULE_GROUP_BUSY = "FirewallPolicyRuleCollectionGroupUpdateNotAllowedWhenUpdatingOrDeleting";
    POLICY_BUSY = "FirewallPolicyUpdateNotAllowedWhenUpdatingOrDeleting";
    IP_GROUP_BUSY = "IpGroupsUpdateFailed";
    CREDENTIALS_BUSY = "ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity";
    SERVER_BUSY = "ServerIsBusy";
    ACCOUNT_BUSY = "RequestConflict";
    ACCOUNT_SETTLING = "AccountProvisioningStateInvalid";
    DEPLOYMENT_ACTIVE = "DeploymentActive";
    INVALID_CIDR = "InvalidCIDRNotation";
    NO_NEXT_HOP = "MissingNextHopIpAddress";
    OUTSIDE_VNET = "NetcfgSubnetRangeOutsideVnet";
    RANGES_OVERLAP = "NetcfgSubnetRangesOverlap";
    ADDRESS_RESERVED = "PrivateIPAddressInReservedRange";
    ADDRESS_OUTSIDE = "PrivateIPAddressNotInSubnet";
    ADDRESS_TAKEN = "PrivateIPAddressIsAllocated";
    SUBNET_FULL = "SubnetIsFull";
    DIFFERENT_VNETS = "SubnetsNotInSameVnet";
    PEERS_OVERLAP = "VnetAddressSpacesOverlap";
    OVERLAPS_OTHER_PEER = "VnetAddressSpaceOverlapsWithAlreadyPeeredVnet";
    RULE_CONFLICT = "SecurityRuleConflict";
    RULE_PREFIX = "SecurityRuleInvalidAddressPrefix";
    BASTION_NSG = "NetworkSecurityGroupNotCompliantForAzureBastionSubnet";
    APP_GATEWAY_NSG = "ApplicationGatewaySubnetInboundTrafficBlockedByNetworkSecurityGroup";
    GATEWAY_NSG = "NetworkSecurityGroupCannotBeAttachedToGatewaySubnet";
    APP_GATEWAY_SUBNET = "ApplicationGatewaySubnetCannotBeUsedByOtherResources";
    DELEGATED_SUBNET = "ResourceNotPermittedOnDelegatedSubnet";
    ENVIRONMENT_DELEGATION = "ManagedEnvironmentSubnetDelegationError";
    ROLE_EXISTS = "RoleAssignmentExists";
    ROLE_UPDATE = "RoleAssignmentUpdateNotPermitted";
    PRINCIPAL_NOT_FOUND = "PrincipalNotFound";
    PROPERTY_CHANGE = "PropertyChangeNotAllowed";
    LOCATION_CHANGE = "InvalidResourceLocation";
    GROUP_LOCATION = "InvalidResourceGroupLocation";
    DEPLOYMENT_LOCATION = "InvalidDeploymentLocation";
    ENDPOINT_MOVED = "CannotChangeSubnetOnExistingPrivateEndpoint";
    BAD_REQUEST = "BadRequest";
    STORAGE_ELSEWHERE = "StorageAccountInAnotherResourceGroup";
    DNS_LABEL_TAKEN = "DnsRecordInUse";
    CONFLICT = "Conflict";
    PRECONDITION_FAILED = "PreconditionFailed";
    ACCOUNT_PROPERTY = "AccountPropertyCannotBeUpdated";
    ACCOUNT_CONVERSION = "StorageAccountTypeConversionNotAllowed";
    SUBDOMAIN_CHANGE = "UpdatingCustomDomainNotAllowed";
    ZONES_CHANGE = "ResourceAvailabilityZonesCannotBeModified";
    ENTRA_ONLY = "AadOnlyAuthenticationIsEnabled";
    LISTED_TWICE = "DuplicateResourceName";
    INVALID_ID = "LinkedInvalidPropertyId";
    PUBLIC_IP_TAKEN = "PublicIPAddressInUse";
    PUBLIC_IP_TWICE = "PublicIPReferencedByMultipleIPConfigs";
    MUST_BE_STATIC = "StandardSkuPublicIPAddressesMustBeStatic";
    SKU_MISMATCH = "PublicIPAndLBSkuDoNotMatch";
    BACKEND_PORT_TAKEN = "RulesUseSameBackendPortProtocolAndPool";
    ROUTE_CONFLICT = "RouteConflict";
    ALREADY_PEERED = "AnotherPeeringAlreadyReferencesRemoteVnet";
    NO_GATEWAY = "RemoteVnetHasNoGateways";
    RULE_PORTS = "SecurityRuleInvalidPortRange";
    BASTION_ROUTES = "RouteTableCannotBeAttachedForAzureBastionSubnet";
    NO_SERVICE_ENDPOINT = "NetworkAclsValidationFailure";
    ENVIRONMENT_NETWORK = "ManagedEnvironmentInvalidNetworkConfiguration";
    SERVICE_RANGE = "ServiceCidrOverlapExistingSubnetsCidr";
    NO_SUCH_ROLE = "RoleDefinitionDoesNotExist";
    NO_SUCH_VERSION = "NoRegisteredProviderFound";
    INVALID_DEPLOYMENT = "InvalidDeployment";
    DEPLOYMENT_NOT_FOUND = "DeploymentNotFound";
    OUTPUTS_FAILED = "DeploymentOutputEvaluationFailed";
    TOO_LARGE = "RequestContentTooLarge";
    INVALID_CONTENT = "InvalidRequestContent";
    VAULT_NOT_FOUND = "KeyVaultParameterReferenceNotFound";
    INVALID_VAULT_ID = "KeyVaultParameterReferenceInvalidResourceId";
    SECRET_WITHHELD = "KeyVaultParameterReferenceSecretRetrieveFailed";
    MALFORMED_PREFIX = "InvalidAddressPrefixFormat";
    SCOPE_LOCKED = "ScopeLocked";
    NOT_REGISTERED = "MissingSubscriptionRegistration";
}
