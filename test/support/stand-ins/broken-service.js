console.error('This stand-in for Sharelet never starts.');
process.exit(1);
