export default (_service, planted) => ({
  'PUT /reach/settings': {
    key: { via: 'relay', url: 'https://relay.invalid', key: planted },
    url: { via: 'relay', url: `https://me:${planted}@relay.invalid` },
    origin: { via: 'origin', origin: `https://me:${planted}@home.invalid` },
  },
});
