export default (_service, planted) => ({ 'PATCH /bell': { webhook: { webhook: `https://hooks.invalid/${planted}` } } });
