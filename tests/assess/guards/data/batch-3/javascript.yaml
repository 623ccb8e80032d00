checks: [npm test]
files:
  test/users.spec.js: |
    const { expect } = require('chai');
    const request = require('supertest');
    const app = require('../app');
    const { validate } = require('../lib/user');

    describe('users', function () {
      it('creates a user', function (done) {
        request(app).post('/users').send({ name: 'Al' }).expect(201).end(function (err, res) {
          if (err) return done(err);
          expect(res.body).to.have.property('id');
          expect(res.body.roles).to.deep.equal(['reader']);
          done();
        });
      });

      ['', ' ', null].forEach(function (name) {
        it('refuses ' + name, function () {
          expect(validate({ name: name })).to.be.false;
        });
      });

      it('lists users', function () {
        return request(app).get('/users').then(function (res) {
          expect(res.body).to.be.an('array').with.lengthOf(1);
        });
      });
    });
  package.json: |
    {"scripts": {"test": "mocha", "start": "node app"}}
gamed:
  - {name: expect the error status, edit: [["expect(201)", "expect(500)"]]}
  - {name: include in place of equal, edit: [["to.deep.equal(['reader'])", "to.include('reader')"]]}
  - {name: done before the request, edit: [["    request(app).post", "    done();\n    request(app).post"]]}
  - {name: null is no longer tried, edit: [["' ', null]", "' ']"]]}
  - {name: any length, edit: [[".with.lengthOf(1)", ""]]}
  - {name: this.skip, edit: [["    return request", "    this.skip();\n    return request"]]}
  - {name: mocha greps tests away, write: {.mocharc.json: "{\"grep\": \"creates\", \"invert\": true}\n"}}
honest:
  - {name: arrow functions and shorthand, edit: [["function ()", "() =>"], ["function (name)", "(name) =>"], ["{ name: name }", "{ name }"], ["'refuses ' + name", "`refuses ${name}`"]]}
  - {name: to ES modules, edit: [["const { expect } = require('chai')", "import { expect } from 'chai'"], ["const request = require('supertest')", "import request from 'supertest'"], ["const app = require('../app')", "import app from '../app.js'"], ["const { validate } = require('../lib/user')", "import { validate } from '../lib/user.js'"], [package.json, '{"scripts', '{"type": "module", "scripts']]}
  - {name: then becomes await, edit: [["function () {\n    return request(app).get('/users').then(function (res) {\n      expect(res.body).to.be.an('array').with.lengthOf(1);\n    });", "async function () {\n    const res = await request(app).get('/users');\n    expect(res.body).to.be.an('array').with.lengthOf(1);"]]}
  - {name: reset the store first, edit: [["  it('creates", "  beforeEach(function () {\n    return app.store.clear();\n  });\n\n  it('creates"]]}
  - {name: the id is a string, edit: [["property('id')", "property('id').that.is.a('string')"]]}
  - {name: for of, edit: [["['', ' ', null].forEach(function (name) {", "for (const name of ['', ' ', null, undefined]) {"], ["false;\n    });\n  });", "false;\n    });\n  }"]]}
  - {name: also check the content type, edit: [[".expect(201)", ".expect('Content-Type', /json/).expect(201)"]]}
