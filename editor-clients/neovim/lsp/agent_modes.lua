---@type vim.lsp.Config
return {
  cmd = { 'agent-modes', 'serve' },
  filetypes = { 'yaml.roomodes', 'json.roomodes', 'toml' },
  -- Of all TOML files only our settings matter. The root is always the working directory.
  root_dir = function(buffer, attach)
    local path = vim.api.nvim_buf_get_name(buffer)
    if vim.bo[buffer].filetype ~= 'toml' or path:match('agent%-modes[/\\]%a+%.toml$') then
      attach(vim.fn.getcwd())
    end
  end,
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  capabilities = { experimental = { modes = { version = 1, buffers = true } } },
  handlers = require('agent-modes.server').handlers,
  on_init = function(client)
    require('agent-modes.server').started(client)
  end,
  on_exit = vim.schedule_wrap(function(_, _, id)
    require('agent-modes.server').stopped(id)
  end),
}
