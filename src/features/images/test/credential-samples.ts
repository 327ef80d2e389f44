export default (_service, planted) => ({ 'PATCH /images': { key: { key: planted } } });
