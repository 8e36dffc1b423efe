'use strict';

module.exports = { ...require('./links.js'), ...require('./server.js') };
