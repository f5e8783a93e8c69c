param range string = '<ADDRESS_RANGE>'

resource network 'Microsoft.Network/virtualNetworks@2024-05-01' = {
  name: 'shop'
  location: resourceGroup().location
  properties: {
    addressSpace: { addressPrefixes: [cidrSubnet(range, 20, 0)] }
  }
}
