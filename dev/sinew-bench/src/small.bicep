@description('Where the workload runs.')
param locationOne string = resourceGroup().location

@description('How many network interfaces the workload has.')
@minValue(1)
param countOne int = 2

var tagsOne = {
  workload: 'One'
  managedBy: 'bicep'
}

resource guardOne 'Microsoft.Network/networkSecurityGroups@2023-09-01' = {
  name: 'guard-One'
  location: locationOne
  tags: tagsOne
  properties: {
    securityRules: [
      {
        name: 'allow-https'
        properties: {
          priority: 100
          direction: 'Inbound'
          access: 'Allow'
          protocol: 'Tcp'
          sourceAddressPrefix: 'VirtualNetwork'
          sourcePortRange: '*'
          destinationAddressPrefix: '*'
          destinationPortRange: '443'
        }
      }
    ]
  }
}

resource networkOne 'Microsoft.Network/virtualNetworks@2023-09-01' = {
  name: 'network-One'
  location: locationOne
  tags: tagsOne
  properties: {
    addressSpace: {
      addressPrefixes: [
        '10.0.0.0/16'
      ]
    }
    subnets: [
      for (name, i) in ['app', 'data']: {
        name: name
        properties: {
          addressPrefix: cidrSubnet('10.0.0.0/16', 24, i)
          networkSecurityGroup: {
            id: guardOne.id
          }
        }
      }
    ]
  }

  resource app 'subnets' existing = {
    name: 'app'
  }
}

resource interfacesOne 'Microsoft.Network/networkInterfaces@2023-09-01' = [
  for i in range(0, countOne): {
    name: 'interface-One-${i}'
    location: locationOne
    tags: tagsOne
    properties: {
      ipConfigurations: [
        {
          name: 'primary'
          properties: {
            privateIPAllocationMethod: 'Dynamic'
            subnet: {
              id: networkOne::app.id
            }
          }
        }
      ]
    }
  }
]

resource storageOne 'Microsoft.Storage/storageAccounts@2023-01-01' = {
  name: 'st${uniqueString(resourceGroup().id, 'One')}'
  location: locationOne
  tags: tagsOne
  kind: 'StorageV2'
  sku: {
    name: 'Standard_LRS'
  }
  properties: {
    minimumTlsVersion: 'TLS1_2'
    supportsHttpsTrafficOnly: true
    allowBlobPublicAccess: false
  }
}

output blobEndpointOne string = storageOne.properties.primaryEndpoints.blob
