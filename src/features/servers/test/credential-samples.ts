export default (_service, planted) => {
  const shop = { name: 'shop', command: 'shop' };
  const site = { name: 'shop', url: 'https://shop.invalid/' };
  return {
    'POST /servers': {
      command: { ...shop, command: `shop?token=${planted}` },
      args: { ...shop, args: ['--password', planted] },
      commandLine: { name: 'shop', commandLine: `API_KEY=${planted} shop --token ${planted}` },
      env: { ...shop, env: { API_KEY: planted } },
      url: { ...site, url: `https://shop.invalid/?api_key=${planted}` },
      headers: { ...site, headers: { Cookie: planted } },
      oauth: { ...site, oauth: { clientSecret: planted, unattended: { issuer: site.url, privateKey: planted } } },
    },
    'POST /servers/:name/values': { at: '/servers/shop/values', values: { values: { PLAIN_NAME: planted } } },
  };
};
