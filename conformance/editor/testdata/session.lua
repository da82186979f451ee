-- A user's session, through Neovim's own commands. A step that fails ends Neovim with an error.

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), '\n')
end

local function has(whole, part)
  return whole:find(part, 1, true) ~= nil
end

-- Waits until a function gives the wanted value.
local function expect(what, want, get)
  if not vim.wait(30000, function() return vim.deep_equal(get(), want) end, 10) then
    error(('%s: got %s, want %s'):format(what, vim.inspect(get()), vim.inspect(want)), 2)
  end
end

local function open(name)
  vim.cmd.edit(name)
  expect('servers of ' .. name, 1, function() return #vim.lsp.get_clients({ bufnr = 0 }) end)
end

-- Puts the cursor on the first place that has a text, and returns its row and byte, both from 0.
local function go_to(part)
  for row, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, false)) do
    local start = line:find(part, 1, true)
    if start then
      vim.api.nvim_win_set_cursor(0, { row, start - 1 })
      return row - 1, start - 1
    end
  end
  error('there is no ' .. part, 2)
end

local function replace(before, after)
  local row, column = go_to(before)
  vim.api.nvim_buf_set_text(0, row, column, row, column + #before, vim.split(after, '\n'))
end

-- Gives each diagnostic as its rule and the text that it underlines.
local function findings()
  return vim.tbl_map(function(d)
    local ok, lines = pcall(vim.api.nvim_buf_get_text, 0, d.lnum, d.col, d.end_lnum, d.end_col, {})
    return ('%s: %s'):format(d.code, ok and lines[1])
  end, vim.diagnostic.get(0))
end

local function hover(part)
  go_to(part)
  local source = vim.api.nvim_get_current_buf()
  vim.lsp.buf.hover()
  expect('a window for ' .. part, true, function()
    return vim.api.nvim_win_is_valid(vim.b[source].lsp_floating_preview or -1)
  end)
  local window = vim.b[source].lsp_floating_preview
  local shown = text(vim.api.nvim_win_get_buf(window))
  vim.api.nvim_win_close(window, true)
  return shown
end

-- Gives the places that a command lists, each as its file, line and byte.
local function listed(command)
  local places
  command({
    on_list = function(list)
      places = vim.tbl_map(function(item)
        return ('%s:%d:%d'):format(vim.fn.fnamemodify(item.filename, ':.'), item.lnum, item.col)
      end, list.items)
      table.sort(places)
    end,
  })
  return function() return places end
end

local function choose_action(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return has(action.title, title) end })
end

local notices = ''
vim.notify = function(message) notices = notices .. message .. '\n' end

local status
vim.lsp.config('varmigrate', { on_exit = function(code, signal) status = { code, signal } end })

-- Findings follow unsaved text.
open('site.yml')
replace('listen_port', 'listen_prot')
expect('a slip', { 'undefined-variable: listen_prot' }, findings)

-- They follow the disk, which Neovim does not watch on Linux.
vim.fn.writefile({ 'listen_prot: 1' }, 'group_vars/db.yml')
expect('a new file', {}, findings)
vim.fn.delete('group_vars/db.yml')
expect('a removed file', { 'undefined-variable: listen_prot' }, findings)

-- A half-typed line is an error, and can be completed.
replace('listen_prot }}"}', 'liste')
expect('a half-typed line', vim.diagnostic.severity.ERROR, function()
  return vim.tbl_get(vim.diagnostic.get(0), 1, 'severity')
end)
local client = vim.lsp.get_clients({ bufnr = 0 })[1]
local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
params.position.character = params.position.character + #'liste'
local items = client:request_sync('textDocument/completion', params, 30000, 0).result.items
local item = vim.iter(items):find(function(one) return one.label == 'listen_port' end)
vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
replace('{{ listen_port', '{{ listen_port }}"}')
expect('a completed name', {}, findings)

-- One fix, and then all.
replace('  tasks:', '  tasks:\n    - debug: {msg: "é😀 {{ ansible_kernel }} {{ ansible_hostname }} {{ ansible_fqdn }}"}')
expect('facts', 3, function() return #findings() end)
go_to('ansible_kernel')
choose_action("['kernel']")
expect('one fix', { 'top-level-fact: ansible_hostname', 'top-level-fact: ansible_fqdn' }, findings)
choose_action('all of')
expect('all fixes', {}, findings)
assert(has(text(), [["é😀 {{ ansible_facts['kernel'] }} {{ ansible_facts['hostname'] }} {{ ansible_facts['fqdn'] }}"]]))

-- Hover, definitions and references, from a template.
open('roles/app/templates/app.conf.j2')
local shown = hover('listen_port')
assert(has(shown, '8080') and has(shown, '5432'), shown)
shown = hover('db_password')
assert(has(shown, 'db_password') and not has(shown, 'hunter2'), shown)
go_to('listen_port')
expect(
  'definitions',
  { 'group_vars/web.yml:1:1', 'inventory.ini:4:5', 'roles/app/defaults/main.yml:1:1' },
  listed(vim.lsp.buf.definition)
)
expect(
  'references',
  { 'roles/app/templates/app.conf.j2:1:18', 'site.yml:5:31' },
  listed(function(options) vim.lsp.buf.references({ includeDeclaration = false }, options) end)
)

-- A rename that is refused, and one that is made.
vim.lsp.buf.rename('db_password')
expect('a refusal', true, function() return has(notices, 'group_vars/all.yml:1:1') end)
vim.lsp.buf.rename('app_port')
expect('a rename', true, function() return has(text(), 'é😀 listen {{ app_port }};') end)
vim.cmd.wall()
for _, name in ipairs({ 'site.yml', 'inventory.ini', 'roles/app/defaults/main.yml' }) do
  local saved = table.concat(vim.fn.readfile(name), '\n')
  assert(has(saved, 'app_port') and not has(saved, 'listen_port'), saved)
end
open('inventory.ini')

-- The other hosts.
open('workflow.yaml')
expect('Argo', { 'argo-unknown-variable: inputs.parameters.mesage' }, findings)
open('salt/nginx/init.sls')
expect('Salt', { "whitespace-setting: {%- if pillar.get('refresh') %}" }, findings)

-- One server has done it all, and ends cleanly.
assert(#vim.lsp.get_clients() == 1)
client:stop()
expect('the exit status', { 0, 0 }, function() return status end)
print('all steps passed')
