targetScope = 'subscription'

resource definition 'Microsoft.Authorization/policyDefinitions@2023-04-01' = {
  name: 'groups-have-owners'
  properties: {
    mode: 'All'
    policyRule: {
      if: {
        allOf: [
          { field: 'type', equals: 'Microsoft.Resources/subscriptions/resourceGroups' }
          { field: 'tags.owner', exists: false }
        ]
      }
      then: { effect: 'deny' }
    }
  }
}

resource assignment 'Microsoft.Authorization/policyAssignments@2023-04-01' = {
  name: 'groups-have-owners'
  properties: { policyDefinitionId: definition.id }
}

resource group 'Microsoft.Resources/resourceGroups@2024-03-01' = {
  name: 'shop'
  location: 'westeurope'
  tags: { owner: 'sales' }
}
