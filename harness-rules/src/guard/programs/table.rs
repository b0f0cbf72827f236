//! The table of programs, in the notation that a policy's `[guard.programs]` uses.
//!
//! It is a `match`, so nothing is loaded: only the text of a program that is called gets read.

pub fn description(program: &str) -> Option<&'static str> {
    tools(program)
        .or_else(|| wrappers(program))
        .or_else(|| packages(program))
        .or_else(|| data(program))
        .or_else(|| services(program))
}

fn tools(program: &str) -> Option<&'static str> {
    Some(match program {
        "true" | "false" | ":" | "wc" | "stat" | "file" | "du" | "df" | "tree" | "date"
        | "uname" | "whoami" | "id" | "hostname" | "ps" | "pgrep" | "lsof" | "type" | "sleep"
        | "seq" | "exit" | "return" | "wait" | "md5sum" | "sha1sum" | "sha256sum" | "sha512sum"
        | "shasum" | "cksum" | "md5" | "cmp" | "export" | "local" | "declare" | "man" | "nproc"
        | "yes" | "break" | "continue" => "=> look",
        "cat" | "tac" | "bat" | "batcat" | "less" | "more" | "most" | "zcat" | "pv" => "=> filter",
        "head" | "tail" | "uniq" | "shuf" => "values -n -c --lines --bytes; => filter",
        "sort" => "values -o -k -t --output; -o|--output => overwrite -o|--output; => filter",
        "nl" | "od" | "xxd" | "hexdump" | "hd" | "strings" | "base64" | "base32" | "basenc"
        | "rev" | "fold" | "fmt" | "pr" | "paste" | "join" | "comm" | "column" | "expand"
        | "unexpand" | "iconv" | "look" | "view" | "zless" | "pygmentize" | "glow" | "envsubst"
        | "json.tool" | "xmllint" | "csvlook" | "uuencode" => "=> read",
        "diff" | "sdiff" | "colordiff" | "delta" | "difft" | "vimdiff" => {
            "-q|--brief => look; => read"
        }
        "tr" => "=> read -",
        "vi" | "vim" | "nvim" | "nano" | "emacs" | "ed" | "ex" => "values -c; => read, write",
        "gzip" | "bzip2" | "xz" | "zstd" => "-c|--stdout => read",
        "pbcopy" | "xclip" | "xsel" | "wl-copy" | "nc" | "ncat" | "netcat" | "socat" | "mail"
        | "sendmail" => "=> send -",
        "openssl" => {
            "values -in -out -keyout
             rsa|ec|pkey|pkcs8|pkcs12|base64|enc !-out !-pubout !-noout => read -in
             rsa|ec|pkey -text => read -in
             => overwrite -out|-keyout"
        }
        "ssh-keygen" => "values -f -t -C -N -b; !-l|-y|-F|-R|-e|-Y|-p => overwrite -f",
        "gpg" => {
            "--export-secret-keys|--export-secret-subkeys => secret; --delete-secret-keys|--delete-secret-key => loss"
        }
        "sops" => "-d|--decrypt => secret; decrypt => secret",
        "ansible-vault" => "view => secret",
        "security" => {
            "find-generic-password|find-internet-password -w|-g => secret; dump-keychain => secret; delete-* => loss"
        }
        "op" => "read => secret; item get => secret; item|vault delete => destroy; run => run",
        "pass" => "show => secret; rm => destroy",
        "dotenv" | "dotenvx" => "values -e -f; list|get => secret; run => run; => run",
        "trash" | "trash-put" | "rmdir" => "=> pass",
        "trash-empty" => "=> loss",
        "mkfs" | "mkfs.ext" | "mkfs.xfs" | "mkfs.btrfs" | "mkfs.vfat" | "mkfs.fat"
        | "mkfs.ntfs" | "mke2fs" | "mkswap" | "wipefs" | "blkdiscard" | "lvremove" | "vgremove"
        | "pvremove" | "shutdown" | "reboot" | "halt" | "poweroff" | "userdel" | "deluser"
        | "killall5" => "=> destroy",
        "fdisk" | "sfdisk" | "parted" | "gdisk" | "sgdisk" => {
            "!-l|--list|-p|--print !print => destroy"
        }
        "diskutil" => "erase*|zeroDisk|partitionDisk|secureErase => destroy",
        "zfs" | "zpool" => "destroy|rollback => destroy",
        "cryptsetup" => "luksFormat|erase|luksErase => destroy",
        "crontab" => "values -u; -r => destroy; !-l|-e * => destroy",
        "kill" => "-1 -9|-KILL => destroy; 1 => destroy",
        "iptables" | "ip6tables" => "-F|--flush => destroy",
        "ufw" => "disable|reset => destroy",
        "systemctl" => {
            "poweroff|reboot|halt => destroy; stop|disable|mask ssh*|network*|firewalld => destroy"
        }
        "pre-commit" | "lefthook" | "husky" | "prek" => "uninstall => skip-hooks",
        "hg" | "sl" => {
            "push => push; purge|strip => loss; update|up -C|--clean => loss; revert --no-backup|-C => loss"
        }
        "jj" => "git push => push",
        "svn" => "commit|ci => push; revert => loss",
        "gt" => "submit|ss => push",
        "bfg" | "git-filter-repo" => "=> loss",
        "ssh-agent" | "dircolors" => "=> setup",
        "pyenv" | "rbenv" | "nodenv" | "fnm" | "zoxide" | "starship" | "opam" | "luarocks" => {
            "init|env|virtualenv-init|path => setup; exec => run"
        }
        "claude" | "claude-code" | "codex" | "gemini" | "gemini-cli" | "copilot"
        | "cursor-agent" | "agent" | "opencode" | "aider" | "amp" | "goose" | "expect"
        | "screen" | "at" | "batch" => "=> prompt",
        "tmux" => {
            "values -t -s -n -c; send-keys|send|new|new-session|new-window|split-window => prompt, shell first"
        }
        _ => return None,
    })
}

fn wrappers(program: &str) -> Option<&'static str> {
    Some(match program {
        "sudo" | "doas" => "values -u -g -C -h -p -D --user; => run",
        "command" | "builtin" | "exec" | "nohup" | "setsid" | "unbuffer" | "busybox"
        | "chronic" | "caffeinate" | "noglob" | "cross-env" | "shx" | "corepack" | "xvfb-run"
        | "valgrind" | "fakeroot" | "unshare" | "winpty" => "=> run",
        "time" | "strace" | "ltrace" => "values -o -f -e; => run",
        "nice" | "ionice" | "stdbuf" => "values -n -c -i -o -e; => run",
        "timeout" | "gtimeout" | "taskset" | "chroot" => {
            "values -s -k --signal --kill-after; * => run"
        }
        "flock" => "values -c -w; -c => shell -c; * => run",
        "watch" => "values -n --interval; => shell",
        "su" | "runuser" | "nix-shell" => "values -c --command --run; => shell -c|--command|--run",
        "script" => {
            "values -c --command; -c|--command => prompt, shell -c|--command; * => prompt, run"
        }
        "npx" | "bunx" | "pnpx" | "uvx" => "values -p -c --package --from --with; => run, shell -c",
        "direnv" => "exec * => run; hook|export => setup",
        "mise" | "asdf" | "rtx" => {
            "activate|env => setup; exec|x *@* => run; exec|x => run; run => script first"
        }
        "rustup" => "run * => run",
        "aws-vault" => "exec * => run",
        "doppler" | "infisical" => {
            "run => run; secrets delete => destroy; secrets !set !--only-names => secret"
        }
        "ssh" => "values -i -p -o -l -F -J -L -R -D -E; * => remote-shell",
        "sshpass" => "values -p -f; => run",
        _ => return None,
    })
}

fn packages(program: &str) -> Option<&'static str> {
    Some(match program {
        "npm" | "pnpm" | "yarn" | "bun" => {
            "values -w -C -F --workspace --prefix --filter --cwd --dir --tag --access --registry --otp
             publish|unpublish|deprecate => publish
             npm publish => publish
             ** dist-tag|dist-tags|owner|access add|rm|remove|set|grant|revoke => publish
             workspace * publish|deploy|release => publish
             workspaces foreach ** publish => publish
             token revoke => destroy
             config get *_auth* => secret
             version --no-commit-hooks => skip-hooks
             exec|dlx|x => run
             add|install|i * !-g|--global => dependency
             run|run-script release => publish
             release => publish
             run|run-script prisma|vercel|wrangler|drizzle-kit|supabase|changeset => run again
             run|run-script => script first
             test|t|install|i|ci|view|info|ls|list|why|remove|rm|uninstall|init|create|link|update|outdated|audit => pass
             => script first, run"
        }
        "cargo" => {
            "** publish !test|run|search|doc|nextest|bench|build|check|add|install => publish
             yank => publish; owner --add|--remove|-a|-r => publish; release --execute|-x => publish
             add => dependency; sqlx => run again"
        }
        "uv" | "poetry" | "pdm" | "hatch" | "rye" | "pipenv" | "flit" | "pipx" | "pixi" | "maturin" => {
            "values --with --python -p --project --directory --package --extra --group --env-file --spec
             publish|upload => publish; run => run; tool run => run; add => dependency; env activate => setup"
        }
        "conda" | "mamba" | "micromamba" => "values -n -p --name --prefix; run => run; shell* => setup",
        "pip" => "values -r -e -c --requirement --editable; install * !.* => dependency",
        "twine" => "upload => publish",
        "setup.py" => "** upload|register => publish",
        "gem" | "nuget" | "cabal" | "luarocks-admin" => "push|yank|upload => publish",
        "bundle" | "bundler" => "exec => run; add => dependency",
        "go" => "get * => dependency",
        "composer" => "require => dependency; run|run-script => script first",
        "brew" => "shellenv => setup",
        "mvn" | "mvnw" => "** deploy|deploy:*|release:perform|*:deploy|jib:build => publish; ** flyway:clean => destroy",
        "gradle" | "gradlew" | "sbt" => "** *publish*|*uploadArchives|*deploy*|*jib !*Local* => publish; ** *flywayClean => destroy",
        "dotnet" => "nuget push|delete => publish; ef database drop => destroy; ef database update => migration; add ** package => dependency",
        "mix" => "hex.publish => publish; ecto.drop|ecto.reset|ecto.rollback => destroy; ecto.migrate => migration",
        "dart" | "flutter" => "pub publish => publish; pub add => dependency",
        "pod" => "trunk push => publish",
        "deno" | "jsr" | "lerna" | "changeset" | "vsce" | "ovsx" | "rush" | "electron-forge" | "clojure" => "publish|unpublish|deploy => publish; task|run => script first",
        "semantic-release" | "release-it" | "np" | "gh-pages" | "surge" | "ghp-import" => "!-d|--noop|--version !version|changelog => publish; -d * => publish",
        "goreleaser" => "release !--snapshot|--skip-publish|--skip=*publish* => publish",
        "mkdocs" | "docusaurus" | "hugo" | "mike" => "gh-deploy|deploy => publish",
        "fastlane" => "** deliver|pilot|supply|release|deploy|beta|upload* => publish",
        "eas" | "eas-cli" | "expo" => "submit|update|publish|deploy => publish",
        "make" | "gmake" | "just" | "task" | "invoke" | "mage" | "fab" => "values -C -f -j; !-n|--list|-l => script",
        "turbo" | "nx" => "run => script; release => publish; => script first",
        _ => return None,
    })
}

fn data(program: &str) -> Option<&'static str> {
    Some(match program {
        "psql" | "pgcli" | "mysql" | "mariadb" | "mycli" | "sqlite" | "duckdb" | "mongo" | "mongosh" | "sqlcmd" | "cqlsh"
        | "clickhouse" | "clickhouse-client" | "cockroach" | "snowsql" | "cypher-shell" | "sqlplus" | "usql" | "trino" => "=> query",
        "sqlite-utils" => "drop-table => destroy; => query",
        "dropdb" | "dropuser" | "pg_dropcluster" | "pg_resetwal" => "=> destroy",
        "pg_restore" => "-c|--clean => destroy",
        "pg_dump" => "values -f --file; => overwrite -f|--file",
        "mysqladmin" => "** drop => destroy",
        "mongorestore" | "mongoimport" => "--drop => destroy",
        "redis-cli" | "valkey-cli" | "keydb-cli" => {
            "values -h -p -n -a -u
             flushall|flushdb|FLUSHALL|FLUSHDB|del|DEL|unlink|UNLINK|shutdown|SHUTDOWN => destroy; !* => query"
        }
        "etcdctl" => "del => destroy",
        "kafka-topics" | "kafka-topics.sh" | "kafka-consumer-groups" | "kafka-consumer-groups.sh" => "--delete|--execute => destroy",
        "rabbitmqctl" | "rabbitmqadmin" => "reset|force_reset|purge*|delete* => destroy",
        "influx" | "turso" | "pscale" | "neonctl" | "rpk" | "nats" => "** delete|destroy|drop|reset|purge => destroy; => query",
        "prisma" => {
            "migrate reset => destroy; db push --force-reset|--accept-data-loss => destroy; migrate deploy => publish
             db execute => query; migrate dev => migration; db push => migration"
        }
        "drizzle-kit" => "drop => destroy; push --force => destroy; push|migrate => migration",
        "manage.py" | "django-admin" | "django" => "flush|reset_db => destroy; migrate * zero => destroy; migrate|makemigrations => migration; shell|dbshell => query",
        "rails" | "rake" => {
            "** db:drop*|db:reset|db:purge*|db:truncate_all|db:schema:load|db:migrate:reset|db:seed:replant !RAILS_ENV=test => destroy
             ** db:migrate*|db:rollback => migration; credentials:show => secret; runner|r => query; release => publish; => script first"
        }
        "artisan" => "migrate:fresh|migrate:reset|migrate:refresh|db:wipe => destroy; migrate* => migration; tinker => query",
        "alembic" => "downgrade !--sql => destroy; upgrade|revision => migration",
        "flask" => "db downgrade => destroy; db upgrade|migrate => migration",
        "flyway" | "liquibase" => "** clean|dropAll|drop-all => destroy; ** migrate|update => migration",
        "sqlx" | "diesel" => "database|db drop|reset => destroy; migrate|migration run|revert|redo => migration",
        "sequelize" | "sequelize-cli" | "typeorm" => "db:drop|db:migrate:undo:all|schema:drop => destroy; db:migrate*|migration:run => migration",
        "knex" => "migrate:rollback --all => destroy; migrate:* => migration",
        "migrate" | "dbmate" | "atlas" => "** drop|clean|delete => destroy; ** up|down|apply => migration",
        "supabase" => "db reset => destroy; ** delete => destroy; stop --no-backup => destroy; db push => publish; functions deploy => publish",
        _ => return None,
    })
}

fn services(program: &str) -> Option<&'static str> {
    Some(match program {
        "docker" | "podman" | "nerdctl" => {
            "values -H -e -u -w --context --env --user --workdir --env-file
             compose => run again; exec * => remote; container exec * => remote
             push => publish; image|manifest push => publish; ** build|bake --push => publish; stack deploy => publish
             volume rm|remove|prune => destroy; system prune --volumes|-a|--all => destroy; system reset => destroy
             stack|service|secret rm => destroy; swarm leave => destroy; rm -v|--volumes => destroy
             login => swallow"
        }
        "docker-compose" | "podman-compose" | "compose" => {
            "values -e -u -w --env --user --workdir --entrypoint
             exec|run * => remote; down|rm -v|--volumes => destroy; push => publish"
        }
        "kubectl" | "oc" | "k" | "microk8s" => {
            "values -n -f -c -l -o -k --namespace --context --kubeconfig --filename --output
             exec * => remote; delete|drain => destroy; scale --replicas=0 => destroy
             apply|replace|patch|edit|scale|create|set|cordon|taint => publish; rollout restart|undo => publish
             get secret|secrets|secret/* -o=yaml|-o=json*|-o=go-template*|--output=yaml|--output=json* => secret
             config view --raw => secret"
        }
        "helm" | "helmfile" => "values -n -f; uninstall|delete|del|destroy => destroy; install|upgrade|rollback|push|apply|sync => publish",
        "argocd" | "flux" => "** delete|uninstall => destroy; app sync|rollback => publish",
        "kind" | "k3d" | "minikube" | "eksctl" | "kops" | "vagrant" | "colima" | "multipass" | "virsh" => "docker-env => setup; ** delete|destroy|undefine => destroy",
        "terraform" | "tofu" | "terragrunt" | "cdktf" => {
            "** destroy !plan => destroy; apply -destroy => destroy; ** apply|deploy => publish
             state rm|push => destroy; workspace delete => destroy; force-unlock|taint => destroy; state pull => secret"
        }
        "pulumi" => "destroy|down => destroy; stack rm => destroy; state delete => destroy; up|update => publish; --show-secrets => secret",
        "cdk" | "aws-cdk" | "sam" | "serverless" | "sls" | "sst" | "amplify" | "eb" | "azd" | "skaffold" | "kamal" | "chalice"
        | "zappa" | "modal" | "convex" | "dokku" | "deployctl" | "nomad" | "waypoint" | "cog" => {
            "destroy|delete|remove|terminate|undeploy|down => destroy; deploy|redeploy|publish|push|up|rollback => publish; job run|stop => publish"
        }
        "cap" => "** deploy|deploy:rollback => publish",
        "ansible-playbook" => "!--check|-C|--syntax-check|--list-tasks|--list-hosts|--list-tags|--version => publish",
        "ansible" => "values -a -m -i; => remote-shell -a",
        "aws" => {
            "values --profile --region --query --output --endpoint-url
             ** help => pass
             s3 rm|rb|mv => destroy; s3 sync --delete => destroy; s3 sync|cp * s3://* => publish
             * delete*|terminate*|purge*|deregister*|remove*|batch-delete*|schedule-key-deletion|stop-*instance* => destroy
             * deploy|update-function-code|update-service|update-stack|create-stack|create-deployment|publish* => publish
             * change-resource-record-sets|execute-change-set|put-bucket-policy|put-bucket-acl => publish
             * get-secret-value|get-login-password|get-session-token|create-access-key|export-credentials => secret
             ssm get-parameter* --with-decryption => secret; configure get *secret*|*token => secret"
        }
        "gcloud" | "az" | "doctl" | "hcloud" | "linode-cli" | "oci" | "scw" | "openstack" | "ibmcloud" | "cf" => {
            "** describe|list|ls|show|logs|help !secret|keys => pass
             ** delete|delete-batch|destroy|purge|rm|terminate !config => destroy; ** deploy|up|push|publish|config-zip => publish
             deployment * create => publish; storage rsync --delete-unmatched-destination-objects => destroy
             ** print-access-token|print-identity-token|get-access-token => secret
             secrets versions access => secret; keyvault secret show => secret; ** keys list => secret"
        }
        "gsutil" | "s3cmd" | "mc" | "bq" | "rclone" | "s5cmd" | "azcopy" => {
            "rm|rb|del|delete|deletefile|purge|remove|sync => destroy; rsync -d => destroy; query => query"
        }
        "restic" | "borg" | "velero" => "** forget|prune|delete => destroy",
        "vault" | "consul" => "** delete|destroy|disable|revoke => destroy; kv get => secret; read => secret",
        "vercel" | "vc" => {
            "values --token --scope -t; rm|remove => destroy; env|domains|project|alias|dns rm|remove => destroy
             env pull => overwrite; deploy|promote|rollback|redeploy|.|./* => publish; !* !--version|-v => publish"
        }
        "netlify" | "netlify-cli" | "ntl" | "firebase" | "firebase-tools" | "railway" | "render" | "fly" | "flyctl" => {
            "deploy|up|launch|redeploy => publish; secrets set|unset => publish; run => run
             ** destroy|delete|down|*:delete|*:remove|*:disable => destroy; auth token => secret; variables|env:list|env:get => secret"
        }
        "wrangler" => "** deploy|publish|rollback => publish; ** delete => destroy; secret put => publish; d1 execute !--local => query",
        "heroku" => {
            "*:destroy|destroy|pg:reset|pg:backups:restore|pg:push => destroy; config|config:get|auth:token => secret
             container:release|container:push|rollback|releases:rollback|pipelines:promote|config:set|config:unset => publish
             run => remote; pg:psql => query"
        }
        "gh" | "glab" => {
            "values -R -X -f -F -t -b -m --repo --method --title --body --field
             pr|mr merge => publish; release create|upload|edit => publish; workflow run *deploy*|*release*|*publish* => publish
             repo create --push|--public => publish; repo edit --visibility => publish; repo sync --force => publish
             gist create => send, publish; cache|alias|extension * => pass; * delete|delete-asset|archive => destroy
             pr close -d|--delete-branch => destroy; api -X=DELETE|--method=DELETE => destroy; api */merge -X=PUT|--method=PUT => publish
             auth token => secret; auth status --show-token|-t => secret; secret set => swallow; auth login => swallow"
        }
        "huggingface-cli" | "hf" => "upload => publish; ** delete => destroy",
        "crane" | "oras" | "skopeo" | "ko" => "push|copy|publish|apply => publish; delete => destroy",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_description_is_sound() {
        let quoted = include_str!("table.rs").split('"').skip(1).step_by(2);
        let descriptions: Vec<&str> = quoted.filter_map(super::description).collect();
        assert!(descriptions.len() > 400);
        for description in descriptions {
            assert_eq!(super::super::fault_of(description), None);
        }
    }
}
