param range string = '10.40.0.0/16'

resource network 'Microsoft.Network/virtualNetworks@2024-05-01' = {
  name: 'shop'
  location: resourceGroup().location
  properties: {
    addressSpace: { addressPrefixes: [cidrSubnet(range, 20, 0)] }
  }
}
