package io.shardgate.config;

import io.shardgate.http.ErrorResponseAdvice;
import io.shardgate.http.connection.ClientConnection;
import io.shardgate.http.server.BodylessHttp2Upgrade;
import io.shardgate.http.server.ConcurrencyLimitFilter;
import io.shardgate.http.server.MalformedRequestValve;
import io.shardgate.http.server.ThreadQuotas;
import io.shardgate.http.server.UnreadBodyValve;
import org.apache.coyote.ContinueResponseTiming;
import org.apache.coyote.ProtocolHandler;
import org.apache.coyote.http11.AbstractHttp11Protocol;
import org.apache.tomcat.util.buf.EncodedSolidusHandling;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.tomcat.TomcatProtocolHandlerCustomizer;
import org.springframework.boot.tomcat.autoconfigure.TomcatServerProperties;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.Http2;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.web.servlet.HandlerExceptionResolver;
import tools.jackson.databind.json.JsonMapper;

/** Adjusts Tomcat where its defaults do not suit large uploads, or the names that users give their tables. */
@Configuration(proxyBeanMethods = false)
class WebServerConfiguration {
    @Bean
    ThreadQuotas threadQuotas(TomcatServerProperties tomcat) {
        return new ThreadQuotas(tomcat.getThreads().getMax());
    }

    /** The limit comes before Spring Security, because a request may hold its thread there while bcrypt runs. */
    @Bean
    FilterRegistrationBean<ConcurrencyLimitFilter> concurrencyLimit(
            ThreadQuotas quotas, @Qualifier("handlerExceptionResolver") HandlerExceptionResolver errors) {
        FilterRegistrationBean<ConcurrencyLimitFilter> registration =
                new FilterRegistrationBean<>(new ConcurrencyLimitFilter(quotas, errors));
        registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
        return registration;
    }

    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> unreadBodies(
            ThreadQuotas quotas, TomcatServerProperties tomcat) {
        return factory -> factory.addEngineValves(new UnreadBodyValve(
                quotas.unreadBodies(), tomcat.getMaxSwallowSize().toBytes()));
    }

    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> clientConnections() {
        return factory -> factory.addContextValves(new ClientConnection.Valve());
    }

    /**
     * Sends "100 Continue" only when a handler begins to read the body. A client that has been told to continue then
     * has a request under way, which a graceful shutdown waits for.
     */
    @Bean
    TomcatProtocolHandlerCustomizer<AbstractHttp11Protocol<?>> continueOnRead() {
        return protocol -> protocol.setContinueResponseTiming(ContinueResponseTiming.ON_REQUEST_BODY_READ.toString());
    }

    /** Tomcat lets the valve that was added last report first, so Spring Boot's HTML page is never written. */
    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> malformedRequests(
            ErrorResponseAdvice errors, JsonMapper json) {
        return factory -> factory.addContextCustomizers(
                context -> context.getParent().getPipeline().addValve(new MalformedRequestValve(errors, json)));
    }

    /**
     * A table's name may hold a slash or a backslash. Both stay encoded until the path has been cut into its segments,
     * so neither can change which route or rule a request meets.
     */
    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> slashesInNames() {
        return factory -> factory.addConnectorCustomizers(connector -> {
            connector.setEncodedSolidusHandling(EncodedSolidusHandling.PASS_THROUGH.getValue());
            connector.setEncodedReverseSolidusHandling(EncodedSolidusHandling.PASS_THROUGH.getValue());
        });
    }

    /**
     * Replaces the HTTP/2 protocol that Spring Boot would add with {@link BodylessHttp2Upgrade}. This happens early
     * enough for Spring Boot to apply Tomcat's properties to the replacement.
     */
    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> http2() {
        return factory -> {
            Http2 http2 = factory.getHttp2();
            if (http2 != null && http2.isEnabled()) {
                factory.setHttp2(new Http2());
                TomcatProtocolHandlerCustomizer<ProtocolHandler> upgrade =
                        handler -> handler.addUpgradeProtocol(new BodylessHttp2Upgrade());
                factory.addProtocolHandlerCustomizers(upgrade);
            }
        };
    }
}
